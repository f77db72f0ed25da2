"""Finds the lines of a target on which a run spends the processor's time, by sampling."""

from __future__ import annotations

import _thread
import os
import sys
from collections import defaultdict
from time import process_time, sleep
from types import FrameType
from typing import Callable, Tuple

from lispy_instrument import MUTED

Place = Tuple[str, int]


class Profile:
    def __init__(self, own_name: Callable[[str], str]) -> None:
        self._own_name, self._names = own_name, {"": ""}
        self._seconds: dict[Place, float] = defaultdict(float)
        self._waits: dict[Place, int] = defaultdict(int)
        self._main = _thread.get_ident()
        _thread.start_new_thread(self._sample, ())  # which the threading module does not list

    def report(self) -> list[dict[str, object]]:
        work: list[dict[str, object]] = [
            {"file": file, "line": line, "seconds": seconds}
            for (file, line), seconds in list(self._seconds.items())
        ]
        times = os.times()
        if self._waits:  # the time of other processes goes to the line that waited longest
            file, line = max(list(self._waits), key=self._waits.__getitem__)
            seconds = times.children_user + times.children_system
            work.append({"file": file, "line": line, "seconds": seconds, "elsewhere": True})
        return work

    def _sample(self) -> None:
        interval, own, before = 0.002, _thread.get_ident(), process_time()
        positions: dict[int, tuple[int, int]] = {}
        usual = sys.getswitchinterval()
        while True:
            # Waiting long for the lock would favour the lines that print, since they give it up.
            sys.setswitchinterval(1e-6 if len(positions) < 2 else usual)
            sleep(interval)
            frames, now = sys._current_frames(), process_time()
            del frames[own]
            earlier, positions = positions, {t: (id(f), f.f_lasti) for t, f in frames.items()}
            moved = [t for t in frames if positions[t] != earlier.get(t)]
            running = [t for t in frames if not is_waiting(frames[t])]
            busy = moved or ([self._main] if self._main in running else running)
            if now - before < interval / 2:
                busy = []
                if place := self._place(frames.get(self._main)):
                    self._waits[place] += 1
            for thread in busy:
                if place := self._place(frames[thread]):
                    self._seconds[place] += (now - before) / len(busy)
            frames.clear()
            before = process_time()

    def _place(self, frame: FrameType | None) -> Place | None:
        """Returns the target's innermost line outside a muted method. Importing is no work."""
        place = None
        for _ in range(200):
            if frame is None:
                break
            path = frame.f_code.co_filename
            if place is None and path.startswith("<frozen importlib"):
                return None
            if path not in self._names:
                self._names[path] = "" if path.startswith("<") else self._own_name(path)
            if frame.f_code.co_name in MUTED:
                place = None
            elif place is None and self._names[path]:
                place = self._names[path], frame.f_lineno or 0
            frame = frame.f_back
        return place


def is_waiting(frame: FrameType) -> bool:
    return os.path.basename(frame.f_code.co_filename) in (
        "threading.py",
        "selectors.py",
        "thread.py",
    )
