def note(depth):
    print("depth", depth)


def descend(depth):
    note(depth)
    return descend(depth + 1)


descend(0)
