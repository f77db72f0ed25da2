local function collatz_steps(limit)
  local steps = 0
  for i = 1, limit do
    local n = i
    while n > 1 do
      if n % 2 == 0 then n = n / 2 else n = 3 * n + 1 end
      steps = steps + 1
    end
  end
  return steps
end
emit(collatz_steps(20000))
