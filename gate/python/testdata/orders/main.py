from shop import prices


def total(items):
    return sum([prices.price(item) for item in items])


def report():
    label = "total"
    print(label, total(["tea", "figs"]))


report()
