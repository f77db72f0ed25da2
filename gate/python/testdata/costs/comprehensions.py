def g(n):
    for i in range(n):
        yield i
a = [i for i in range(8_000_000)]
b = sum(x for x in g(5_000_000))
c = sorted(range(1_000_000), key=lambda x: -x)
