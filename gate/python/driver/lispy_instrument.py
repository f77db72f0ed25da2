"""Adds calls of a hook to a target's own files as they are compiled.

Each `def` gets a call as its first statement. That call runs when the language says
so, whereas what a profile hook sees of generators, comprehensions and class bodies
changes from version to version.
"""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterator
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


def descend(levels: int) -> None:
    if levels - 1:  # before 3.11 a comparison would take a level of its own
        descend(levels - 1)


FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
SCOPES = (*FUNCTIONS, ast.ClassDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Hook:
    """What instrumented code calls. As a context manager it mutes itself."""

    # Whether it has a method keep, for the variables of loops.
    watches_loops = False

    def __init__(self) -> None:
        self.overflowed = False
        self.thread = get_ident()
        self.muted = 0

    def install(self, own_name: Callable[[str], str]) -> None:
        """Instruments, from now on, each file that has an own name."""
        original: Any = SourceFileLoader.source_to_code

        def source_to_code(loader: object, data: bytes, path: str, *args: Any, **named: Any) -> Any:
            name = own_name(str(path))
            if name:
                return compile_instrumented(data, str(path), name, self.watches_loops)
            return original(loader, data, path, *args, **named)

        setattr(builtins, HOOK, self)
        setattr(SourceFileLoader, "source_to_code", source_to_code)  # noqa: B010

    def report(self) -> dict[str, object]:
        raise NotImplementedError

    def __enter__(self) -> None:
        self.muted += get_ident() == self.thread

    def __exit__(self, *_: object) -> None:
        self.muted -= get_ident() == self.thread


def compile_instrumented(source: bytes, path: str, name: str, with_loops: bool) -> CodeType:
    tree = ast.parse(source, path)
    for node in list(ast.walk(tree)):
        if with_loops and runs_at_once(node):
            watch_loops(node, name)
        if isinstance(node, FUNCTIONS):
            instrument(node, f"{name}:{node.lineno}:{node.name}")
    return compile(tree, path, "exec", dont_inherit=True)


def in_scope(parent: ast.AST) -> Iterator[ast.AST]:
    """Yields the nodes below parent that are in the same scope."""
    pending = list(ast.iter_child_nodes(parent))
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, (*SCOPES, *COMPREHENSIONS)):
            pending.extend(ast.iter_child_nodes(node))


def runs_at_once(node: ast.AST) -> bool:
    """Reports whether a node is a module or a function that no collector can end halfway."""
    if not isinstance(node, ast.FunctionDef):
        return isinstance(node, ast.Module)
    return not any(isinstance(n, (ast.Yield, ast.YieldFrom)) for n in in_scope(node))


def is_ordered_loop(node: ast.AST) -> bool:
    """Reports whether a node is a loop whose order no set or folder decides."""
    if isinstance(node, ast.For) and isinstance(node.iter, ast.Call):
        return isinstance(node.iter.func, ast.Name) and node.iter.func.id == "range"
    return isinstance(node, ast.While)


def watch_loops(scope: ast.AST, name: str) -> None:
    """Has each outermost ordered loop of a scope hand over its variables, however it ends."""
    pending = [scope]
    while pending:
        parent = pending.pop()
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            block = getattr(parent, field, [])
            for index, node in enumerate(block):
                if is_ordered_loop(node):
                    block[index] = watched(node, name)
                elif not isinstance(node, SCOPES):
                    pending.append(node)


def watched(loop: ast.stmt, name: str) -> ast.stmt:
    stored = (n for n in in_scope(loop) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    variables = sorted({n.id for n in stored})
    if not variables:
        return loop
    wrapper = statement("try: pass\nfinally: pass", loop)
    assert isinstance(wrapper, ast.Try)
    wrapper.body, wrapper.finalbody = [loop], []
    for variable in variables:
        label = f"{name}:{loop.lineno}:{variable}="
        source = f"try: {HOOK}.keep({label!r}, {variable})\nexcept {HOOK}.unbound: pass"
        wrapper.finalbody.append(statement(source, loop))
    return wrapper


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
