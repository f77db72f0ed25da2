import time

from .fire import heat


def report(seconds):
    print("took", seconds)


started = time.perf_counter()
with open("steps.txt", "rb") as file:
    steps = file.read()
energy = 0.5
for minute in range(100):
    energy = energy * 1.01 + len(steps)
report(time.perf_counter() - started)
for degrees in steps.split(b"\r\n"):
    heat(int(degrees), "kiln", None)
