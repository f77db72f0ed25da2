"""Uses much of the language, and ends with a digest of all that it saw, which a witness must not change."""
import asyncio
import dataclasses
import enum
import hashlib
import heapq
from collections import Counter, namedtuple
from decimal import Decimal
from fractions import Fraction

seen = []
next = "a global that hides a builtin"
Point = namedtuple("Point", "x y")


class Mood(enum.Enum):
    CALM = 1
    WILD = 1 + 1


@dataclasses.dataclass(order=True)
class Job:
    rank: int
    name: str = ""


class Meter:
    """Counts the readings of its property."""

    readings = 0

    def __init__(self):
        self.__level, self.marks = 0, [0] * 4

    @property
    def level(self):
        Meter.readings += 1
        return self.__level

    @level.setter
    def level(self, value):
        self.__level = value

    def bump(self, by):
        self.level += by
        self.__level *= 2
        self.marks[seen.append("index") or 1] += by
        self.marks[1:3] += [by]
        return self

    def __lt__(self, other):
        return weigh(self) < weigh(other)


def weigh(meter):
    return meter.marks[1] * 31 % 17


def arguments(a, b=2, *rest, c=3, **more):
    total = a + b
    return sorted(locals())


def echo():
    received = 0
    try:
        while received < 3:
            received = yield received * 2
    finally:
        seen.append("closed")
    yield from (n * n for n in range(3))


async def numbers():
    for n in range(3):
        await asyncio.sleep(0)
        yield n + 1


async def gather():
    total = 0
    async for n in numbers():
        total += n
    return total, [n async for n in numbers()]


def search(rows):
    found = None
    for i, row in enumerate(rows):
        for cell in row:
            if cell < 0:
                break
            elif (square := cell * cell) > 50:
                found = i, square
                continue
        else:
            seen.append(i)
    return found


def counter():
    count = 0

    def step():
        nonlocal count
        count += 1
        return count

    return step


class Noisy:
    def __del__(self):
        seen.append("freed")


def lifetimes():
    thing = Noisy()
    thing = None
    seen.append("after")
    try:
        int("x")
    except ValueError as error:
        message = str(error)
        return len(seen), bool(message)


generator, heap, step = echo(), [], counter()
for n in range(5000):
    heapq.heappush(heap, Job(n * 7919 % 101, f"job {n % 3 + 1}"))
    step()
meters = sorted(Meter().bump(n) for n in range(200))
seen += [
    [generator.send(n) for n in (None, 1, 2, 3)],
    asyncio.run(gather()),
    search([[1, 8], [2, -1, 9], []]),
    arguments(1, 2, 3, d=4),
    lifetimes(),
    [m.marks for m in meters[:3]],
    Meter.readings,
    Meter.__doc__,
    heap[0],
    step(),
    {k: [v * j for j in range(v)] for k, v in Counter("abca").items()},
    sorted({n % 5 for n in range(20)}, key=lambda n: -n),
    (Point(1, 2.5), Mood.CALM.name, Decimal("1.5") * 3, Fraction(1, 3) + 1, 2j * 2, bytearray(2)),
    sorted(name for name in globals() if "lispy" in name),
]
raise ValueError(hashlib.sha256(repr(seen).encode()).hexdigest())
