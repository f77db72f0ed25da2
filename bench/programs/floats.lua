local function oscillate(steps, dt)
  local x, v, energy = 1.0, 0.0, 0.0
  for _ = 1, steps do
    local pull = 1.5 * (1.0 - x * x) * v - x
    energy = energy + (x * x + v * v) / 2.0
    x = x + v * dt
    v = v + pull * dt
  end
  return energy
end
emit(oscillate(1000000, 0.001))
