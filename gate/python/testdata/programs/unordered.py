import random
import threading


class Item:
    def __init__(self, size):
        self.size = size

    def key(self):
        return self.size

    def __lt__(self, other):
        return self.key() < other.key()

    def __del__(self):
        self.key()


def visit(name, weight=0.0):
    print(name)


for name in {"ash", "birch", "cedar", "elm", "fir", "oak"}:
    visit(name, sum([0.1] * 10))
items = sorted(Item(random.random()) for _ in range(300))
worker = threading.Thread(target=items[0].key)
worker.start()
worker.join()
assert not items, "items are left"
