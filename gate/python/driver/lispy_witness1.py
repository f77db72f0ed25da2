"""Witness 1: one sum over the entries into a target's functions. Stored gates depend on it."""

from __future__ import annotations

from collections import Counter
from hashlib import sha256
from threading import get_ident

from lispy_instrument import ADDRESS, EARLY_ENTRIES, Hook, slashed


class Witness(Hook):
    def __init__(self, nonce: str, scratch: str) -> None:
        super().__init__()
        self._nonce = nonce
        self._scratch = slashed(scratch)
        self._counts: Counter[str] = Counter()
        self._sum = self._early_sum = 0

    def report(self) -> dict[str, object]:
        total = self._early_sum if self.overflowed else self._sum
        return {"entries": format(total, "x"), "overflowed": self.overflowed}

    def enter(self, function: str, *arguments: object) -> None:
        if self.muted or get_ident() != self.thread:
            return
        try:
            self._add(function, arguments)
        except RecursionError:
            self.overflowed = True
            raise

    def _add(self, function: str, arguments: tuple[object, ...]) -> None:
        entry = "\n".join([self._nonce, function, *map(self._spell, arguments)])
        term = int.from_bytes(sha256(entry.encode("utf-8", "replace")).digest(), "big")
        self._sum += term
        self._counts[function] += 1
        if self._counts[function] <= EARLY_ENTRIES:
            self._early_sum += term

    def _spell(self, value: object) -> str:
        """Looks only at exact built-in types, so that none of the target's code runs."""
        if type(value) is int:
            return hex(value)
        if type(value) is str:
            text = slashed(value[:2000]).replace(self._scratch, "/scratch")
            return ascii(ADDRESS.sub("at 0x", text)[:200])
        if type(value) is float:
            return format(value, ".9g")  # sum() and the C library differ in the last bits
        if type(value) is bytes:
            return repr(value[:200])
        return repr(value) if value is None or type(value) is bool else "?"
