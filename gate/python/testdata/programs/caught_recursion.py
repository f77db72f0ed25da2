def descend(depth):
    return descend(depth + 1)


try:
    descend(0)
except RecursionError:
    pass
raise ValueError("too deep")
