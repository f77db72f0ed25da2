function oscillate(steps, dt) {
  let x = 1, v = 0, energy = 0
  for (let i = 0; i < steps; i++) {
    const pull = 1.5 * (1 - x * x) * v - x
    energy += (x * x + v * v) / 2
    x += v * dt
    v += pull * dt
  }
  return energy
}
emit(oscillate(1000000, 0.001))
