"""Witness 3: a tally for each block of a target's code, and for each place that computes a value.

A tally ignores the order of its values, and the gate leaves out those that vary.
Stored gates depend on what is hashed.
"""

from __future__ import annotations

import ast
import gc
import sys
from binascii import crc32
from collections import Counter
from hashlib import sha256
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from types import CodeType
from typing import Any, Callable

from lispy_instrument import EARLY_ENTRIES
from lispy_rewrite import Rewriter
from lispy_spell import OPAQUE, Spelling, without_noise
from lispy_tally import HEADROOM, Block, Function, Recorder, Site


class Witness:
    frames = HEADROOM

    def __init__(self, nonce: str, scratch: str, dense: int) -> None:
        self._nonce, self._scratch, self._dense = nonce.encode() + b"\n", scratch, dense
        self.overflowed = False

    def install(self, own_name: Callable[[str], str]) -> None:
        """Instruments, from now on, each file that has an own name."""
        self._recorder = Recorder(self._dense, Spelling(self._scratch, own_name))
        original: Any = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, module: str) -> Any:
            path = str(loader.get_filename(module))
            name = own_name(path)
            return (
                name
                and self._compile(loader.get_data(path), path, name)
                or original(loader, module)
            )

        setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010

    def _compile(self, source: bytes, path: str, name: str) -> CodeType | None:
        """Returns None for a source that does not compile, or that nests too deep to rewrite."""
        collecting, limit = gc.isenabled(), sys.getrecursionlimit()
        gc.disable()  # a tree has many objects, and no garbage
        sys.setrecursionlimit(limit + 1000)
        try:
            tree = ast.parse(source, path)
            return Rewriter(self._recorder, name, decode_source(source)).compile(tree, path)
        except (SyntaxError, ValueError, RecursionError):
            return None
        finally:
            sys.setrecursionlimit(limit)
            if collecting:
                gc.enable()

    def report(self) -> dict[str, object]:
        self.overflowed |= self._recorder.overflowed
        tallies: dict[str, object] = {}
        namesakes: Counter[str] = Counter()
        for function in list(self._recorder.functions):
            namesakes[function.label] += 1
            label = function.label + "'" * (namesakes[function.label] - 1)
            if any(b.begun for b in function.blocks) or any(s.values for s in function.sites):
                tallies.update(self._tallies_of(function, label))
        return {"tallies": tallies}

    def _tallies_of(self, function: Function, label: str) -> dict[str, object]:
        body = function.blocks[0]
        labels: dict[Block | None, str] = {b: f"{label}/{i}" for i, b in enumerate(function.blocks)}
        is_loose = function.is_loose() and not self.overflowed
        tallies: dict[str, object] = {}
        counts = {block: block.count() for block in function.blocks}
        computing = {s.block for s in function.sites if set(s.values) - {OPAQUE, "None"}}
        for block in [body] if function.is_shared else function.blocks:
            if counts[block] or block is body:
                values = [] if function.is_shared else block.values
                about = self._tally(block, values, counts[block])
                about["threaded"] = sum(counts[b] for b in computing if function.is_shared)
                tallies[labels[block]] = dict(
                    about, function=label, within=labels.get(block.outer, ""), loose=is_loose
                )
        for index, site in enumerate(function.sites):
            if site.values and (site.is_result or not function.is_shared):
                about = self._tally(site, site.values, len(site.values))
                about.update(site=True, result=site.is_result, loose=is_loose)
                tallies[f"{label}#{index}"] = dict(about, function=label, within=labels[site.block])
        return tallies

    def _tally(self, place: Block | Site, values: list[str], count: int) -> dict[str, object]:
        if self.overflowed:  # the depth of a runaway recursion differs
            values, count = values[:EARLY_ENTRIES], min(count, EARLY_ENTRIES)
        values = without_noise(values)
        joined = "\n".join(sorted(values)).encode("utf-8", "replace")
        return {
            "count": count,
            "values": len(set(values) - {OPAQUE, "None"}),
            "sum": sha256(self._nonce + joined).hexdigest(),
            "checksum": crc32(joined),
            "first": place.first,
            "last": place.last,
        }
