local function live_a_day(c)
  local toil = c.job == "miner" and 3 or 1
  return {id = c.id, health = (c.health - toil + c.morale) % 101, morale = c.morale, job = c.job, days = c.days + 1}
end
local colony = {}
for i = 0, 199 do colony[i + 1] = {id = i, health = 100, morale = i * 7 % 50, job = i % 2 == 0 and "farmer" or "miner", days = 0} end
for _ = 1, 1500 do
  local after = {}
  for i, c in ipairs(colony) do after[i] = live_a_day(c) end
  colony = after
end
local total = 0
for _, c in ipairs(colony) do total = total + c.health + c.days end
emit(total)
