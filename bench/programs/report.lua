local function report(day)
  local entries, lines = {}, {}
  for i = 0, 99 do entries[i + 1] = {name = "agent-" .. i, score = (i + day) * 7919 % 101 * 100 + i} end
  table.sort(entries, function(a, b) return a.score > b.score end)
  for i = 1, 50 do
    local e = entries[i]
    lines[i] = string.format("%-12s | %d | %s", e.name, e.score, string.rep("#", math.floor(e.score / 1000)))
  end
  return table.concat(lines, "\n")
end
local total = 0
for day = 0, 799 do total = total + #report(day) end
emit(total)
