"""Witness 2: a sum for each of a target's functions, and for each variable of its loops.

Separate sums let the gate leave out those that vary. Stored gates depend on what is hashed.
"""

from __future__ import annotations

import os
from binascii import crc32
from hashlib import sha256
from threading import get_ident

from lispy_instrument import ADDRESS, EARLY_ENTRIES, Hook, descend, slashed


class Tally:
    __slots__ = ("checksum", "count", "early", "sum", "values")

    def __init__(self) -> None:
        self.count = self.values = self.sum = self.checksum = 0
        self.early: dict[str, object] | None = None

    def report(self) -> dict[str, object]:
        total, checksum = format(self.sum, "x"), self.checksum % 2**64
        return {"count": self.count, "values": self.values, "sum": total, "checksum": checksum}


class Witness(Hook):
    watches_loops = True
    unbound = NameError
    # The recursion limit is raised by this much, and each entry uses all of it. So
    # a function overflows at the same depth as it does without a witness.
    frames = 10

    def __init__(self, nonce: str, scratch: str) -> None:
        super().__init__()
        self._nonce = nonce.encode() + b"\n"
        self._scratch, self._temporary = slashed(scratch), slashed(os.environ["TMPDIR"])
        self._tallies: dict[str, Tally] = {}

    def report(self) -> dict[str, object]:
        tallies = self._tallies.items()
        return {"tallies": {k: self.overflowed and t.early or t.report() for k, t in tallies}}

    def enter(self, function: str, *arguments: object) -> None:
        if self.muted or get_ident() != self.thread:
            return
        try:
            descend(self.frames - 1)
        except RecursionError:
            self.overflowed = True
            raise
        self._add(function, list(map(self._spell, arguments)))

    def keep(self, variable: str, value: object) -> None:
        if type(value) in (int, float) and not self.muted and get_ident() == self.thread:
            self._add(variable, [self._spell(value)])

    def _add(self, label: str, values: list[str]) -> None:
        tally = self._tallies.get(label) or self._tallies.setdefault(label, Tally())
        entry = "\n".join(values).encode()
        tally.count += 1
        tally.values += len(values) - values.count("?")
        tally.sum += int.from_bytes(sha256(self._nonce + entry).digest(), "big")
        tally.checksum += crc32(entry)
        if tally.count == EARLY_ENTRIES:
            tally.early = tally.report()

    def _spell(self, value: object) -> str:
        """Looks only at exact built-in types, so that none of the target's code runs."""
        if type(value) is int:
            return hex(value)
        if type(value) is str:
            text = slashed(value[:2000]).replace(self._temporary, "/scratch/home")
            return ascii(ADDRESS.sub("at 0x", text.replace(self._scratch, "/scratch"))[:200])
        if type(value) is float:
            # sum() and the C library differ in the last bits, which near zero is all of them.
            return format(round(value, 6) + 0.0, ".6g")
        if type(value) is bytes:
            return repr(value[:200])
        return repr(value) if value is None or type(value) is bool else "?"
