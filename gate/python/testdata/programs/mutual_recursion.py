def ping(n):
    return [pong(n + 1) for _ in "x"]


def pong(n):
    return ping(n)


ping(0)
