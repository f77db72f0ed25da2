local function make_order(day, i)
  return {customer = "c" .. i * 31 % 97, quantity = 1 + (i + day) % 7, price = 100 + i * 17 % 900, paid = (i + day) % 5 ~= 0}
end
local function worth(order) return order.quantity * order.price end
local function best_total(day)
  local groups = {}
  for i = 0, 1999 do
    local order = make_order(day, i)
    if order.paid then
      groups[order.customer] = groups[order.customer] or {}
      table.insert(groups[order.customer], order)
    end
  end
  local totals = {}
  for _, group in pairs(groups) do
    local sum = 0
    for _, order in ipairs(group) do sum = sum + worth(order) end
    totals[#totals + 1] = sum
  end
  table.sort(totals, function(a, b) return a > b end)
  local sum = 0
  for i = 1, 10 do sum = sum + totals[i] end
  return sum
end
local total = 0
for day = 0, 99 do total = total + best_total(day) end
emit(total)
