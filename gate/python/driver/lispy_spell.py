"""Spells values for witness 3, the same way on every version and machine.

It runs none of the target's code, and its work is bounded by the room that it is given.
Stored gates depend on every spelling.
"""

from __future__ import annotations

import os
import re
import sys
from collections import deque
from hashlib import sha256
from itertools import islice, repeat
from math import frexp
from types import ModuleType
from typing import Any, Callable

from lispy_instrument import ADDRESS, slashed

OPAQUE = "?"
# The room of a site's first few values, and of the rest, in items. Only the first hold long texts.
AMPLE, SCANT = 300, 12
SHORT_TEXT, LONGEST_TEXT = 200, 1 << 20
INSTALLED = re.compile(r"/(lib(64)?/python\d|Lib/|bin/python)|^Traceback \(most recent")
OWN_DIGITS = re.compile("≈.*?≈")

Speller = Callable[[Any, int], str]


def attribute(owner: type, name: str) -> Any:
    return type.__getattribute__(owner, name)


def spell_int(value: int, _: int) -> str:
    return hex(value if int.bit_length(value) < 4096 else int.__mod__(value, 2**521 - 1))


def spell_float(value: float, _: int) -> str:
    # The last bits differ between machines. This moves round numbers off the rounding edges.
    scaled = float.__mul__(value, 0.7853981633974483)
    spelt = format(scaled + 0.7071067811865476, ".8g")
    # What is left of a cancellation ends in zero bits, and is rounding noise.
    if -1e-5 < scaled < 1e-5 and int(frexp(value)[0] * 2**53) & 0xFFFF:
        return f"{spelt}≈{scaled:.5g}≈"
    return spelt


def without_noise(values: list[str]) -> list[str]:
    """Drops the own digits of tiny floats, unless they are the rule among these values."""
    tiny = sum("≈" in value for value in values)
    return [OWN_DIGITS.sub("", v) for v in values] if 0 < 4 * tiny < 3 * len(values) else values


def spell_complex(value: complex, room: int) -> str:
    return spell_float(value.real, room) + spell_float(value.imag, room)


def spell_bytes(value: bytes, room: int) -> str:
    if len(value) <= SHORT_TEXT:
        return value.hex()
    ends = value[:LONGEST_TEXT] if room == AMPLE else value[:100] + value[-100:]
    return sha256(ends).hexdigest()


def spell_opaque(_value: object, _room: int) -> str:
    return OPAQUE


def spell_constant(value: object, _: int) -> str:
    return repr(value)


class Spelling:
    def __init__(self, scratch: str, own_name: Callable[[str], str]) -> None:
        self._scratch, self._temporary = slashed(scratch), slashed(os.environ["TMPDIR"])
        self.is_own = own_name
        self._borrowed: list[str] = []
        self._learned: list[type] = []  # so that no id is used again
        scalars: dict[type, Speller] = {
            int: spell_int,
            bool: spell_constant,
            type(None): spell_constant,
            float: spell_float,
            complex: spell_complex,
            str: self._text,
            bytes: spell_bytes,
        }
        self._scalars = {id(kind): speller for kind, speller in scalars.items()}
        self._spellers = dict(self._scalars)

    def scalar(self, value: object) -> str:
        return self._scalars.get(id(type(value)), spell_opaque)(value, SCANT)

    def spell(self, value: object, room: int) -> str:
        return (self._spellers.get(id(type(value))) or self._learn(type(value)))(value, room)

    def borrow(self, error: BaseException) -> None:
        """Notes a message that Python or a library worded, since each version has its own."""
        for message in error.args:
            is_sentence = type(message) is str and " " in message and len(message) > 10
            if is_sentence and message not in self._borrowed and len(self._borrowed) < 32:
                self._borrowed.append(message)

    def _text(self, value: str, room: int) -> str:
        is_long = len(value) > SHORT_TEXT
        if is_long:
            value = value[:LONGEST_TEXT] if room == AMPLE else value[:600] + value[-600:]
        if "/" in value or "\\" in value:
            value = slashed(value).replace(self._temporary, "/scratch/home")
            value = value.replace(self._scratch, "/scratch")
            if INSTALLED.search(value):
                return OPAQUE
        if " " in value:
            if "at 0x" in value:
                value = ADDRESS.sub("at 0x", value)
            if self._borrowed and any(map(value.__contains__, self._borrowed)):
                return OPAQUE
        if len(value) <= SHORT_TEXT:
            return ascii(value)
        ends = value if room == AMPLE else value[:100] + value[-100:]
        return sha256(ends.encode("utf-8", "replace")).hexdigest()

    def _learn(self, kind: type) -> Speller:
        self._learned.append(kind)
        speller = self._spellers[id(kind)] = self._speller_of(kind)
        return speller

    def _speller_of(self, kind: type) -> Speller:
        bases = attribute(kind, "__mro__")
        names = {f"{attribute(base, '__module__')}.{attribute(base, '__name__')}" for base in bases}
        module, is_own = str(attribute(kind, "__module__")), self._is_own_class(kind)
        if "enum.Enum" in names and "enum.Flag" not in names:
            return lambda value, _: self.scalar(vars(value).get("_name_")) if is_own else OPAQUE
        if module == "numpy" and names & {"numpy.ndarray", "numpy.generic"}:
            return self._array
        if module in ("decimal", "fractions") and names & {"decimal.Decimal", "fractions.Fraction"}:
            return lambda value, room: self._items(value.as_integer_ratio(), room)
        if kind is bytearray:
            return spell_bytes
        scalars: dict[type, Speller] = {
            int: lambda value, room: spell_int(int.__add__(value, 0), room),
            float: spell_float,
            str: lambda value, room: self._text(str.__getitem__(value, slice(None)), room),
        }
        # A library's own collections, such as a version or a file's status, are the machine's.
        collections: dict[type, Speller] = {
            list: self._sequence,
            tuple: self._sequence,
            dict: self._dict,
            set: self._set,
            frozenset: self._set,
            deque: lambda value, room: self._items(list(islice(deque.__iter__(value), room)), room),
        }
        is_plain = is_own or module in ("builtins", "collections")
        for base, speller in {**scalars, **(collections if is_plain else {})}.items():
            if issubclass(kind, base):
                return speller
        if not is_own or issubclass(kind, type):
            return spell_opaque
        # Attributes count where they are assigned, but a dataclass assigns them out of sight.
        name, declared = attribute(kind, "__name__"), attribute(kind, "__dict__")
        fields = [
            field
            for field in declared.get("__dataclass_fields__", ())
            if not isinstance(declared.get(field), property)
        ]
        return lambda value, room: name + self._fields(value, fields[:room])

    def _is_own_class(self, kind: type) -> bool:
        module = sys.modules.get(str(attribute(kind, "__module__")))
        file = vars(module).get("__file__") if type(module) is ModuleType else None
        return isinstance(file, str) and bool(self.is_own(file))

    def _items(self, items: Any, room: int) -> str:
        return ",".join(map(self.spell, items, repeat(room // (len(items) + 2))))

    def _sequence(self, value: Any, room: int) -> str:
        base: Any = list if issubclass(type(value), list) else tuple
        size = base.__len__(value)
        if not room:
            return f"[{size}]"
        spaced = base.__getitem__(value, slice(None, None, -(size // room + 1)))
        return f"[{size}:{self._items(spaced, room)}]"

    def _dict(self, value: Any, room: int) -> str:
        entries = islice(reversed(dict.items(value)), room // 2)
        return f"{{{dict.__len__(value)}:{self._items([x for e in entries for x in e], room)}}}"

    def _set(self, value: Any, room: int) -> str:
        base: Any = set if issubclass(type(value), set) else frozenset
        size = base.__len__(value)
        members = list(base.__iter__(value)) if size <= room else []
        spelt = sorted(map(self.spell, members, repeat(room // (size + 2))))
        return f"<{size}:{','.join(spelt)}>"

    def _array(self, value: Any, room: int) -> str:
        spaced = value.flat[:: value.size // (room + 1) + 1].tolist()
        return f"[{value.size}:{self._items(spaced, room)}]"

    def _fields(self, value: object, fields: list[str]) -> str:
        return "".join("," + self.scalar(object.__getattribute__(value, f)) for f in fields)
