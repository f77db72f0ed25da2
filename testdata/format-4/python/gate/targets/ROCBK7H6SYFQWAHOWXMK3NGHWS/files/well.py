import time


class Well:
    def __init__(self, litres):
        self.litres, self.drawn_at = litres, None

    def draw(self, day):
        self.drawn_at = time.time()
        self.litres -= day * 7 % 5
        if self.litres < 0:
            raise ValueError(f"no water left on day {day}")
        return self.litres / 3


def main():
    well = Well(int(input()))
    for day in range(10_000):
        well.draw(day)
