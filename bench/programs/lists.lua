local function checksum(salt)
  local numbers, evens = {}, {}
  for i = 0, 999 do numbers[i + 1] = (i + salt) * 7919 % 10007 end
  for _, n in ipairs(numbers) do
    if n % 2 == 0 then evens[#evens + 1] = n end
  end
  for _, n in ipairs(evens) do numbers[#numbers + 1] = n end
  table.sort(numbers)
  local hash = 0
  for _, n in ipairs(numbers) do hash = (hash * 33 + n) % 65521 end
  return hash
end
local total = 0
for salt = 0, 199 do total = total + checksum(salt) end
emit(total)
