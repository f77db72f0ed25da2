function deposit(accounts, name, amount) {
  const account = accounts.get(name)
  if (account) {
    account.balance += amount
    account.deposits++
  } else {
    accounts.set(name, {balance: amount, deposits: 1})
  }
}
function main() {
  const names = Array.from({length: 500}, (_, i) => "account-" + i)
  const accounts = new Map()
  for (let day = 0; day < 700; day++)
    names.forEach(name => deposit(accounts, name, day * name.length % 13))
  let total = 0
  for (const account of accounts.values()) total += account.balance + account.deposits
  return total
}
emit(main())
