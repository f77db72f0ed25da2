"""What instrumented code calls under witness 3: blocks, which count, and sites, which keep values.

A block is the body of a function, a loop or a comprehension. Each time it starts it takes a flag
from its gate, and its sites keep their values only if that is true. The first flags are all true,
and later ones ever more seldom, so a long run costs little more than taking the flags.
"""

from __future__ import annotations

import sys
from itertools import chain, cycle, repeat
from opcode import opmap
from operator import indexOf
from threading import get_ident
from typing import Any

from lispy_instrument import MUTED, descend
from lispy_spell import AMPLE, SCANT, Spelling

# So many frames above a block are searched for a muted method.
MUTING_DEPTH = 8
# The recursion limit is raised by so many frames, which spelling a value may take. A block that
# begins uses them all, so that it overflows at the same depth as it does without a witness.
HEADROOM = 30
NUMBERS = frozenset(map(id, (int, float, complex)))


class Recorder:
    """What all blocks of a run share."""

    def __init__(self, dense: int, spelling: Spelling) -> None:
        self.dense, self.spelling = dense, spelling
        self.thread = get_ident()
        self.overflowed = False
        self.functions: list[Function] = []
        # The lengths of the runs of true and false flags, in turn.
        self.runs = [dense]
        for doubling in range(40):
            self.runs += [8 << doubling, 1] * (dense // 8)

    def gate(self) -> tuple[Any, Any]:
        """Returns endless flags, and the runs that they have not begun. Neither runs any Python."""
        runs = iter(self.runs)
        return chain.from_iterable(map(repeat, cycle((True, False)), runs)), runs

    def caught(self, error: BaseException) -> None:
        entry = error.__traceback__
        while entry is not None and entry.tb_next is not None:
            entry = entry.tb_next
        if entry is None or isinstance(error, KeyError):
            return
        code = entry.tb_frame.f_code
        is_raised = code.co_code[entry.tb_lasti] == opmap["RAISE_VARARGS"]
        if not is_raised or not self.spelling.is_own(code.co_filename):
            self.spelling.borrow(error)


class Function:
    """A def, a lambda or a module, with its blocks. The first is its body."""

    def __init__(self, recorder: Recorder, label: str, maker: Function | None = None) -> None:
        self.recorder, self.label, self.maker = recorder, label, maker
        self.blocks: list[Block] = []
        self.sites: list[Site] = []
        self.is_shared = False  # another thread than the first has run it
        recorder.functions.append(self)

    def is_loose(self) -> bool:
        """Reports whether Python or another thread has decided which of its values were kept."""
        if self.is_shared and self.blocks[0].is_sparse():
            return True
        is_disturbed = any(b.is_sparse() and len(b.values) < b.begun for b in self.blocks)
        return is_disturbed or self.maker is not None and self.maker.is_loose()


class Block:
    __slots__ = "begun first flags function is_on last outer runs values".split()

    def __init__(self, function: Function, outer: Block | None, first: int, last: int) -> None:
        self.function, self.outer, self.first, self.last = function, outer, first, last
        self.flags, self.runs = function.recorder.gate()
        self.is_on = False  # the flag, for code that can have no variable for it
        self.begun = 0
        self.values: list[str] = []
        function.blocks.append(self)

    def begin(self, *arguments: object) -> bool:
        """Follows a true flag, and returns the flag to go by."""
        recorder = self.function.recorder
        self.begun += 1
        try:
            descend(HEADROOM - 1)
        except RecursionError:
            recorder.overflowed = True
            raise
        frame: Any = sys._getframe(1)
        for _ in range(MUTING_DEPTH):
            frame = frame.f_back
            if frame is None:
                break
            if frame.f_code.co_name in MUTED:
                return False
        if get_ident() != recorder.thread:
            self.function.is_shared = True
        self.values.append(",".join(map(recorder.spelling.scalar, arguments)))
        return True

    def is_sparse(self) -> bool:
        return self.begun >= self.function.recorder.dense

    def count(self) -> int:
        """Returns how often the block began. This uses flags up, so it is asked once."""
        if not self.is_sparse():
            return len(self.values)
        taken = indexOf(self.flags, True) + 1
        runs = self.function.recorder.runs
        return sum(runs[: len(runs) - self.runs.__length_hint__()]) - taken


class Site:
    __slots__ = ("block", "first", "is_result", "last", "recorder", "values")
    unbound = NameError

    def __init__(self, block: Block, first: int, last: int, is_result: bool) -> None:
        self.block, self.first, self.last, self.is_result = block, first, last, is_result
        self.recorder = block.function.recorder
        self.values: list[str] = []
        block.function.sites.append(self)

    def keep(self, value: Any) -> Any:
        values = self.values
        try:
            values.append(self.recorder.spelling.spell(value, SCANT if values[1:2] else AMPLE))
        except RecursionError:
            raise
        except Exception:  # a NaN has no ratio, and another thread may change a dict
            values.append("!")
        return value

    def keep_number(self, value: Any) -> Any:
        return self.keep(value) if id(type(value)) in NUMBERS else value

    def through(self, owner: object) -> Updating:
        return Updating((self, owner))


def parts(updating: Any) -> tuple[Site, Any]:
    return tuple.__getitem__(updating, 0), tuple.__getitem__(updating, 1)


def get_attribute(updating: Any, name: str) -> Any:
    return getattr(parts(updating)[1], name)


class Updating(tuple):  # type: ignore[type-arg]
    """Stands for the owner in `owner.name += x` or `owner[key] += x`, and keeps the result."""

    __slots__ = ()
    __getattribute__ = get_attribute  # under its own name, it would mute a property

    def __setattr__(self, name: str, value: object) -> None:
        site, owner = parts(self)
        setattr(owner, name, site.keep(value))

    def __getitem__(self, key: Any) -> Any:
        return parts(self)[1][key]

    def __setitem__(self, key: Any, value: object) -> None:
        site, owner = parts(self)
        owner[key] = site.keep(value)
