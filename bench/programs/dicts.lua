local names, accounts = {}, {}
for i = 0, 499 do names[i + 1] = "account-" .. i end
local function deposit(name, amount)
  local account = accounts[name]
  if account then
    account.balance = account.balance + amount
    account.deposits = account.deposits + 1
  else
    accounts[name] = {balance = amount, deposits = 1}
  end
end
for day = 0, 699 do
  for _, name in ipairs(names) do deposit(name, day * #name % 13) end
end
local total = 0
for _, account in pairs(accounts) do total = total + account.balance + account.deposits end
emit(total)
