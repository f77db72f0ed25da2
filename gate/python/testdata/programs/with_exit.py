import contextlib


@contextlib.contextmanager
def transaction():
    yield
    raise RuntimeError("commit failed")


def save():
    with transaction():
        first = 1
        second = first


save()
