import os


def open_store(path, owner):
    print(path, owner)
    raise OSError(f"{owner!r} cannot open {path!r}")


open_store(os.path.abspath("store.db"), str(object()))
