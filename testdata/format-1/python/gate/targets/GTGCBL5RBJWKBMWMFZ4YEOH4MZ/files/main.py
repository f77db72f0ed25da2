"""Bakes a week's orders, and runs out of flour on the way."""

import sys

from bakery.pantry import Pantry


def bake(days: int) -> None:
    pantry = Pantry(flour=20)
    for day in range(1, days + 1):
        loaves = [pantry.take("flour", day) for _ in range(2)]
        print(f"day {day}: baked {sum(loaves)} kg")


if __name__ == "__main__":
    bake(int(sys.argv[1]) if len(sys.argv) > 1 else 7)
