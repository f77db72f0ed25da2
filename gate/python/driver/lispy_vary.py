"""Makes a run differ, on purpose, in the ways that two candidates' runs can.

Each source has two opposite variants, 1 and 2, which are the same every time. So a
target that depends on a source shows it whenever it is probed, and not by luck.
"""

from __future__ import annotations

import ast
import builtins
import datetime
import enum
import gc
import math
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from functools import partial, reduce
from operator import add
from types import CodeType
from typing import Any, Callable

# The first draws from these seeds are 0.01 and 0.96.
SEEDS = {1: 31, 2: 2}


class Readings:
    """Knows which of the target's lines is calling, and lists the first few for each source."""

    def __init__(self, own_name: Callable[[str], str]) -> None:
        self.by_source: dict[str, list[str]] = {}
        self._own_name = own_name
        self._counts: Counter[str] = Counter()

    def note(self, source: str, call: str) -> tuple[int, bool]:
        """Returns how often the line has made this call, and whether it makes it directly."""
        frame, depth = sys._getframe(1), 0
        while frame.f_code.co_filename == __file__ and frame.f_back:
            frame = frame.f_back
        while not self._is_own(frame.f_code.co_filename) and frame.f_back and depth < 8:
            frame, depth = frame.f_back, depth + 1
        path = frame.f_code.co_filename
        reading = f"{call} at {self._own_name(path)}:{frame.f_lineno}"
        self._counts[reading] += 1
        listed = self.by_source.setdefault(source, [])
        if self._counts[reading] == 1 and self._is_own(path) and len(listed) < 3:
            listed.append(reading)
        return self._counts[reading], depth == 0

    def _is_own(self, path: str) -> bool:
        return not path.startswith("<") and bool(self._own_name(path))


class Replacement:
    """Stands in for a builtin function. Unlike a def, it is no method when a class holds it."""

    def __init__(self, real: Any, call: Callable[..., Any]) -> None:
        self.__name__, self.__doc__, self._call = real.__name__, real.__doc__, call

    def __call__(self, *args: Any, **named: Any) -> Any:
        return self._call(*args, **named)


def replace(owner: Any, name: str, make: Callable[[Any], Callable[..., Any]]) -> None:
    if hasattr(owner, name):
        setattr(owner, name, Replacement(getattr(owner, name), make(getattr(owner, name))))


def start_of(variant: int) -> float:
    """Returns two coming moments that differ in every field, in its parity, and in the weekday."""
    year, utc = time.gmtime().tm_year + variant, datetime.timezone.utc
    if variant == 1:
        days = [datetime.datetime(year, 2, d, 3, 14, 6, 102_000, utc) for d in range(1, 15, 2)]
    else:
        days = [datetime.datetime(year, 11, d, 16, 47, 53, 851_003, utc) for d in range(16, 30, 2)]
    return next(d for d in days if d.weekday() == (0 if variant == 1 else 5)).timestamp()


class Clock:
    """Starts at another date, and jumps at each reading as on an erratic or a slow machine."""

    def __init__(self, variant: int, readings: Readings) -> None:
        self._readings, self._real = readings, time.monotonic
        self.start, self._steady = start_of(variant), variant == 2
        self._origin: float | None = None
        self.lead = 0.0

    def tick(self, call: str) -> bool:
        count, direct = self._readings.note("clock", call)
        # The jumps shrink, so that a loop which reads the clock often still ends in time.
        self.lead += 0.21 * min(1, (16 / count) ** 2) if self._steady else 1.3 / count
        return direct

    def now(self, call: str) -> float:
        self.tick(call)
        if self._origin is None:
            self._origin = self._real() + self.lead
            return self.start
        return self.start + self._real() + self.lead - self._origin


def vary_clock(variant: int, readings: Readings) -> None:
    clock = Clock(variant, readings)

    def stopwatch(name: str, scale: Callable[[float], float]) -> None:
        def make(real: Callable[[], float]) -> Callable[[], float]:
            def read() -> float:
                # The library's own time-outs go by monotonic, and must stay true.
                if not clock.tick(f"time.{name}()") and name.startswith("monotonic"):
                    return real()
                return real() + scale(clock.lead)

            return read

        replace(time, name, make)

    def of_now(name: str, position: int, convert: Callable[[float], Any]) -> None:
        def make(real: Any) -> Callable[..., Any]:
            def read(*args: Any) -> Any:
                if len(args) > position and args[position] is not None:
                    return real(*args)
                return real(*args[:position], convert(clock.now(f"time.{name}()")))

            return read

        replace(time, name, make)

    for name in ("monotonic", "perf_counter", "process_time", "thread_time"):
        stopwatch(name, float)
        stopwatch(name + "_ns", lambda seconds: int(seconds * 1e9))
    replace(time, "time", lambda _: lambda: clock.now("time.time()"))
    replace(time, "time_ns", lambda _: lambda: int(clock.now("time.time_ns()") * 1e6) * 1000)
    of_now("strftime", 1, time.localtime)
    of_now("asctime", 0, time.localtime)
    for name in ("localtime", "gmtime", "ctime"):
        of_now(name, 0, float)
    vary_dates(clock)
    for folder, _, names in os.walk("."):
        for name in names:
            os.utime(os.path.join(folder, name), (clock.start - 9e7, clock.start - 9e7))


def vary_dates(clock: Clock) -> None:
    def now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(clock.now("datetime.now()"), tz)

    def utcnow(cls: Any) -> Any:
        return now(cls, datetime.timezone.utc).replace(tzinfo=None)

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(clock.now("date.today()"))

    # These types are immutable, and a subclass in their place would change repr and pickle.
    gc.get_referents(vars(datetime.date))[0].update(today=classmethod(today))
    methods = gc.get_referents(vars(datetime.datetime))[0]
    methods.update(now=classmethod(now), utcnow=classmethod(utcnow))
    getattr(sys, "_clear_internal_caches" if sys.version_info >= (3, 13) else "_clear_type_cache")()


def vary_entropy(variant: int, readings: Readings) -> None:
    stream, real_seed, process = random.Random(0), random.Random.seed, os.getpid()

    def urandom(size: int, real: Callable[[int], bytes] = os.urandom) -> bytes:
        if os.getpid() != process or size == 0:
            return real(size)
        count, _ = readings.note("entropy", "os.urandom()")
        bits = stream.getrandbits(8 * size) ^ (0 if variant == 1 else 256**size - 1)
        data = bytearray(bits.to_bytes(size, "big"))
        # A line's first draws are extreme, so that a rare branch is taken in one variant.
        if count <= (1 if variant == 1 else 4):
            data[0] = 0 if variant == 1 else 0xFF >> (count - 1)
        return bytes(data)

    def seed(self: random.Random, a: Any = None, *args: Any, **named: Any) -> None:
        if a is None:
            count, _ = readings.note("entropy", "an unseeded random.Random()")
            a = SEEDS[variant] if count == 1 else int.from_bytes(urandom(16), "big")
        real_seed(self, a, *args, **named)

    replace(os, "urandom", lambda _: urandom)
    hidden = vars(random)["_inst"]
    setattr(random.Random, "seed", seed)  # noqa: B010
    vars(random).update(_urandom=os.urandom, seed=hidden.seed)


class SortedScan:
    def __init__(self, entries: list[Any]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return next(self._entries)

    def __enter__(self) -> SortedScan:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def close(self) -> None:
        pass


def vary_order(variant: int, _: Readings) -> None:
    """Sorts folders up or down. PYTHONHASHSEED has changed the order of sets already."""
    down = variant % 2 == 0

    def scan(real: Any) -> Callable[..., SortedScan]:
        return lambda *a, **k: SortedScan(sorted(real(*a, **k), key=lambda e: e.name, reverse=down))

    replace(os, "listdir", lambda real: lambda *a, **k: sorted(real(*a, **k), reverse=down))
    replace(os, "scandir", scan)


# From 3.12 on, sum compensates for the rounding of floats.


def add_in_turn(real: Any, items: Any, start: Any = 0) -> Any:
    return real(items, start) if isinstance(start, (str, bytes)) else reduce(add, items, start)


def add_exactly(real: Any, items: Any, start: Any = 0) -> Any:
    items = list(items)
    total = real(items, start)
    return math.fsum([start, *items]) if type(total) is float and math.isfinite(total) else total


def vary_wording(variant: int) -> None:
    """Changes what the standard library words or encodes in another way in each version."""
    import argparse
    import pickle

    from lispy_rewrite import Rewriter

    def format_member(member: Enum, spec: str) -> str:
        is_mixed = isinstance(member, (str, int, float)) and not isinstance(member, int_enums)
        if not is_mixed or type(member).__str__ is not Enum.__str__:
            return real_format(member, spec)
        return format(member.value if variant == 1 else str(member), spec)

    def pad_docstrings(rewriter: Rewriter, tree: ast.Module, path: str) -> CodeType:
        for node in ast.walk(tree):  # from 3.13 on, they lose their indentation
            text = node.value if isinstance(node, ast.Expr) else None
            if isinstance(text, ast.Constant) and isinstance(text.value, str):
                text.value = text.value.replace("\n ", " \n ")
        return real_compile(rewriter, tree, path)

    int_enums = (enum.IntEnum, enum.IntFlag)
    real_format, real_compile = Enum.__format__, Rewriter.compile
    real_help = argparse.HelpFormatter.format_help
    setattr(Enum, "__format__", format_member)  # noqa: B010
    if variant == 1:
        setattr(Rewriter, "compile", pad_docstrings)  # noqa: B010
        setattr(argparse.HelpFormatter, "format_help", lambda self: real_help(self) + " ")  # noqa: B010

    def dump_with(real: Any) -> Callable[..., Any]:
        return lambda obj, protocol=None, **k: real(
            obj, 3 + variant if protocol is None else protocol, **k
        )

    replace(pickle, "dumps", dump_with)


def vary_machine(variant: int, readings: Readings) -> None:
    import getpass
    import platform
    import socket

    def shift(owner: Any, name: str, by: Any) -> None:
        def make(real: Any) -> Callable[..., Any]:
            def read(*args: Any, **named: Any) -> Any:
                _, direct = readings.note("machine", f"{owner.__name__}.{name}()")
                return real(*args, **named) + by if direct else real(*args, **named)

            return read

        replace(owner, name, make)

    shift(os, "cpu_count", variant)
    shift(socket, "gethostname", str(variant))
    shift(getpass, "getuser", str(variant))
    for name in ("node", "platform", "processor", "release", "python_version"):
        shift(platform, name, str(variant))
    vary_wording(variant)
    sys.version += " " * variant
    sys.setswitchinterval(0.05 if variant == 1 else 0.0002)
    os.environ["PATH"] = os.environ.get("PATH", "") + (os.pathsep + os.devnull) * variant
    replace(
        builtins, "sum", lambda real: partial(add_in_turn if variant == 1 else add_exactly, real)
    )
    # In a sandbox the process id is always the same, so the run goes on in a child.
    if os.getpid() < 10 and hasattr(os, "fork"):
        for _ in range(variant):
            if os.fork():
                with suppress(OSError):
                    os.wait()
                os._exit(0)


def vary_random(variant: int, _: Readings) -> None:
    random.seed(SEEDS.get(variant, 100 + variant))


def vary(variation: dict[str, int], own_name: Callable[[str], str]) -> dict[str, list[str]]:
    """Applies each source's variant, and returns the readings, which fill as the target runs."""
    readings = Readings(own_name)
    sources = {
        "machine": vary_machine,
        "random": vary_random,
        "clock": vary_clock,
        "entropy": vary_entropy,
        "order": vary_order,
    }
    for name, apply in sources.items():
        if variation.get(name):
            apply(variation[name], readings)
    return readings.by_source
