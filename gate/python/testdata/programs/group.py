def fail(n):
    raise ValueError(n)


def gather():
    try:
        fail(1)
    except ValueError as error:
        inner = ExceptionGroup("inner", [error, KeyError("k")])
    raise ExceptionGroup("several", [inner, TypeError("two\nlines")])


try:
    gather()
except ExceptionGroup as error:
    raise ExceptionGroup("outer", [OSError("disk")]) from error
