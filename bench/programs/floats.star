def oscillate(steps, dt):
    x, v, energy = 1.0, 0.0, 0.0
    for _ in range(steps):
        pull = 1.5 * (1.0 - x * x) * v - x
        energy += (x * x + v * v) / 2.0
        x += v * dt
        v += pull * dt
    return energy

emit(oscillate(1000000, 0.001))
