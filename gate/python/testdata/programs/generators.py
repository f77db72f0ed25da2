def numbers(limit):
    for n in range(limit, -1, -1):
        yield 6 // n


def relay(limit):
    yield from numbers(limit)


never_started = numbers(1)
del never_started
half_done = numbers(5)
next(half_done)
half_done.close()
print(sum(n for n in relay(3)))
