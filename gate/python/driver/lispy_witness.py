"""Sums the entries into a target's own functions.

Each `def` gets a call as its first statement when its file is compiled. That call
runs when the language says so, whereas what a profile hook sees of generators,
comprehensions and class bodies changes from version to version.
"""

from __future__ import annotations

import ast
import builtins
import re
from collections import Counter
from hashlib import sha256
from importlib.machinery import SourceFileLoader
from threading import get_ident
from types import CodeType
from typing import Any, Callable

HOOK = "__lispy_witness__"

# Python calls these when, and as often as, it likes. Neither they nor their callees count.
MUTED = frozenset(
    f"__{name}__"
    for name in (
        "del hash eq ne lt le gt ge bool len length_hint repr str getattr getattribute dir "
        "instancecheck subclasscheck subclasshook"
    ).split()
)

# After a runaway recursion, whose depth differs, only this many entries into each function count.
EARLY_ENTRIES = 16

ADDRESS = re.compile(r"\bat 0x[0-9a-fA-F]+")


def slashed(text: str) -> str:
    return text.replace("\\\\", "/").replace("\\", "/")


class Witness:
    def __init__(self, nonce: str, scratch: str) -> None:
        self.overflowed = False
        self._nonce = nonce
        self._scratch = slashed(scratch)
        self._thread = get_ident()
        self._muted = 0
        self._counts: Counter[str] = Counter()
        self._sum = self._early_sum = 0

    def install(self, own_name: Callable[[str], str]) -> None:
        """Instruments, from now on, each file that has an own name."""
        original: Any = SourceFileLoader.source_to_code

        def source_to_code(loader: object, data: bytes, path: str, *args: Any, **named: Any) -> Any:
            name = own_name(str(path))
            if name:
                return compile_instrumented(data, str(path), name)
            return original(loader, data, path, *args, **named)

        setattr(builtins, HOOK, self)
        setattr(SourceFileLoader, "source_to_code", source_to_code)  # noqa: B010

    def total(self) -> str:
        return format(self._early_sum if self.overflowed else self._sum, "x")

    def enter(self, function: str, *arguments: object) -> None:
        if self._muted or get_ident() != self._thread:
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

    def __enter__(self) -> None:
        self._muted += get_ident() == self._thread

    def __exit__(self, *_: object) -> None:
        self._muted -= get_ident() == self._thread


def compile_instrumented(source: bytes, path: str, name: str) -> CodeType:
    tree = ast.parse(source, path)
    for node in list(ast.walk(tree)):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            instrument(node, f"{name}:{node.lineno}:{node.name}")
    return compile(tree, path, "exec", dont_inherit=True)


def instrument(function: ast.FunctionDef | ast.AsyncFunctionDef, label: str) -> None:
    start = 0 if ast.get_docstring(function, clean=False) is None else 1
    body = function.body[start:]
    if function.name not in MUTED:
        spec = function.args
        names = [a.arg for a in spec.posonlyargs + spec.args + spec.kwonlyargs]
        names += [f"*{spec.vararg.arg}"] if spec.vararg else []
        body.insert(0, statement(f"{HOOK}.enter({label!r}, {', '.join(names)})", function))
    elif body and not any(isinstance(n, (ast.Yield, ast.Await)) for n in ast.walk(function)):
        muted = statement(f"with {HOOK}: pass", function)
        assert isinstance(muted, ast.With)
        muted.body, body = body, [muted]
    function.body[start:] = body


def statement(source: str, place: ast.stmt) -> ast.stmt:
    """Parses a statement, and puts it on the first line of another."""
    return ast.increment_lineno(ast.parse(source).body[0], place.lineno - 1)
