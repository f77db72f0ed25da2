def deposit(accounts, name, amount):
    account = accounts.get(name)
    if account:
        account["balance"] += amount
        account["deposits"] += 1
    else:
        accounts[name] = {"balance": amount, "deposits": 1}

def main():
    names = ["account-%d" % i for i in range(500)]
    accounts, total = {}, 0
    for day in range(700):
        for name in names:
            deposit(accounts, name, day * len(name) % 13)
    for account in accounts.values():
        total += account["balance"] + account["deposits"]
    return total

emit(main())
