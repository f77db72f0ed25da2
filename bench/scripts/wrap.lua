local vocabulary = {}
for word in ("the colony needs more water before a long dust storm reaches our northern greenhouse"):gmatch("[^ ]+") do
  vocabulary[#vocabulary + 1] = word
end
local function paragraph(n)
  local words = {}
  for i = 0, 59 do words[i + 1] = vocabulary[(i * i + n) % #vocabulary + 1] end
  return words
end
local function wrap(words, width)
  local lines, line = {}, ""
  for _, word in ipairs(words) do
    if line == "" then line = word
    elseif #line + 1 + #word > width then lines[#lines + 1] = line; line = word
    else line = line .. " " .. word end
  end
  lines[#lines + 1] = line
  return lines
end
local total = 0
for n = 0, 7999 do
  local width = 24 + n % 30
  local lines = wrap(paragraph(n), width)
  for i, line in ipairs(lines) do
    lines[i] = line:sub(1, 1):upper() .. line:sub(2)
    total = total + width - #line
  end
  total = total + #table.concat(lines, "\n")
end
emit(total)
