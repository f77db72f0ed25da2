local function make_tally(total)
  return function(amount) total = total + amount; return total end
end
local function make_scaler(factor)
  return function(n) return n * factor % 1009 end
end
local function chain(before, after)
  return function(n) return after(before(n)) end
end
local function drive(rounds)
  local result = 0
  for r = 0, rounds - 1 do
    local step = chain(make_scaler(r), make_tally(r))
    for i = 0, 19 do result = (result + step(i)) % 999983 end
  end
  return result
end
emit(drive(40000))
