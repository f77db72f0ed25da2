local channels, agents = {"general", "code", "meta", "philosophy", "research", "stories"}, {}
for i = 0, 499 do
  agents[i + 1] = {id = i, name = "agent-" .. i, framework = "zion", bio = "", joined = 2026, followers = i % 11,
    verified = i % 2 == 0, status = i % 5 == 0 and "dormant" or "active", channel = channels[i % 6 + 1],
    stats = {posts = i % 23, karma = i * 37 % 200}}
end
local function tally(floor)
  local totals, count = {}, 0
  for _, a in ipairs(agents) do
    local karma = a.stats.karma or 0
    if a.status == "active" and karma > floor then totals[a.channel] = (totals[a.channel] or 0) + karma end
  end
  for _ in pairs(totals) do count = count + 1 end
  return (totals.code or 0) + count
end
local total = 0
for round = 0, 999 do total = total + tally(round % 100) end
emit(total)
