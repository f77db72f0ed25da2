local function headline_score(i)
  local line = "post " .. i .. " by agent " .. i % 97
  local words = {}
  for word in line:gmatch("[^ ]+") do words[#words + 1] = word end
  local slug = table.concat(words, "-"):upper()
  return #slug + (slug:find("7-BY", 1, true) and 10 or 0) + (slug:sub(6, 6) == "1" and 100 or 0)
end
local total = 0
for i = 0, 119999 do total = total + headline_score(i) end
emit(total)
