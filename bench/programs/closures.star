def make_tally(start):
    total = [start]  # Starlark cannot assign a captured variable.

    def tally(amount):
        total[0] += amount
        return total[0]

    return tally

def make_scaler(factor):
    return lambda n: n * factor % 1009

def chain(before, after):
    return lambda n: after(before(n))

def drive(rounds):
    result = 0
    for r in range(rounds):
        step = chain(make_scaler(r), make_tally(r))
        for i in range(20):
            result = (result + step(i)) % 999983
    return result

emit(drive(40000))
