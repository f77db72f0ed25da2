"""Describes the statements of Python files, and runs none of them.

Usage: lispy_outline.py JOB REPORT, in the target's root. sources.go describes both files.
"""

from __future__ import annotations

import ast
import json
import sys
from collections.abc import Iterator
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
RELAYS = (ast.Raise, ast.Await, ast.Yield, ast.YieldFrom, ast.AsyncFor, ast.AsyncWith)
ANONYMOUS = {
    "Lambda": "<lambda>",
    "GeneratorExp": "<genexpr>",
    "ListComp": "<listcomp>",
    "SetComp": "<setcomp>",
    "DictComp": "<dictcomp>",
}
# These run no code of their own.
INERT = (
    *(ast.Expr, ast.Return, ast.Assign, ast.Pass, ast.Break, ast.Continue),
    *(ast.Name, ast.Constant, ast.expr_context),
)
# With any of these, a target can reach or replace a function without spelling its name.
REFLECTION = frozenset(
    "getattr setattr globals locals vars eval exec __dict__ __globals__ f_globals getmembers "
    "attrgetter methodcaller import_module __import__ locate resolve_name patch".split()
)


def name_of(node: ast.AST) -> str:
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else ""


def is_plain_function(node: ast.AST) -> bool:
    """Reports whether calling the name that a statement defines runs its body at once."""
    return (
        isinstance(node, ast.FunctionDef)
        and not node.decorator_list
        and not node.name.startswith("__")
        and not any(isinstance(n, (ast.Yield, ast.YieldFrom)) for n in ast.walk(node))
    )


def loose_names(tree: ast.Module) -> Iterator[str]:
    """Yields the names that a file uses other than to define, import or call a plain function."""
    harmless: set[ast.AST] = {node for node in tree.body if is_plain_function(node)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and name_of(node.func) not in REFLECTION:
            harmless.add(node.func)
        elif isinstance(node, ast.alias):
            yield from (node.name, node.asname) if node.asname else ()
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value.replace(":", ".").rpartition(".")[2]
        elif node not in harmless:
            yield name_of(node) or str(getattr(node, "name", "") or getattr(node, "arg", ""))


def called_by_name(trees: list[ast.Module]) -> set[str]:
    loose = {name for tree in trees for name in loose_names(tree)}
    if loose & REFLECTION:
        return set()
    return {n.name for tree in trees for n in tree.body if isinstance(n, FUNCTIONS)} - loose


def head_of(node: ast.AST) -> list[ast.AST]:
    """Returns a statement's nodes, without those of the statements inside it."""
    nodes = [node]
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if field not in BLOCKS and isinstance(child, ast.AST):
                nodes.extend(ast.walk(child))
    return nodes


def is_closed(head: list[ast.AST], known: set[str]) -> bool:
    """Reports whether a statement can run nothing but the known functions that it calls."""
    return all(
        isinstance(n, INERT)
        or (isinstance(n, ast.keyword) and n.arg is not None)
        or (isinstance(n, ast.Call) and isinstance(n.func, ast.Name) and n.func.id in known)
        for n in head
    )


def scopes_of(head: list[ast.AST]) -> Iterator[str]:
    """Yields the scopes that begin in a statement."""
    for node in head:
        kind = type(node).__name__
        if kind in ANONYMOUS:
            yield ANONYMOUS[kind]
        elif isinstance(node, DEFINITIONS) or kind in ("TypeVar", "ParamSpec", "TypeVarTuple"):
            yield vars(node)["name"]
        elif kind == "TypeAlias":
            yield name_of(vars(node)["name"])


def statements_in(parent: ast.AST, scope: str, within: int, known: set[str]) -> Iterator[Any]:
    for node in (child for block in BLOCKS for child in getattr(parent, block, ())):
        head = head_of(node)
        compound = any(hasattr(node, block) for block in BLOCKS)
        placed = [vars(n) for n in head if hasattr(n, "lineno")]
        line = placed[0]["lineno"]
        ends = [n["end_lineno"] for n in placed[compound and hasattr(node, "lineno") :]]
        outermost = within or (line if isinstance(node, (ast.With, ast.AsyncWith)) else 0)
        yield {
            "first": min(n["lineno"] for n in placed),
            "last": max([line, *ends]),
            "line": line,
            "with": outermost,
            "scopes": [scope, *scopes_of(head)],
            "calls": sorted({name_of(n.func) for n in head if isinstance(n, ast.Call)}),
            "closed": is_closed(head, known),
            "relays": any(isinstance(n, RELAYS) for n in head),
        }
        if isinstance(node, DEFINITIONS):
            yield from statements_in(node, node.name, 0, known)
        else:
            yield from statements_in(node, scope, outermost, known)


def outline(tree: ast.Module, by_name: set[str]) -> list[dict[str, Any]]:
    imported = {node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    defined = {node.name for node in tree.body if isinstance(node, FUNCTIONS)}
    known = set() if "*" in imported else (by_name & defined) - imported
    merged: list[dict[str, Any]] = []
    for new in sorted(statements_in(tree, "<module>", 0, known), key=lambda s: s["first"]):
        if not merged or merged[-1]["last"] < new["first"]:
            merged.append(new)
            continue
        old = merged[-1]
        old["last"] = max(old["last"], new["last"])
        old["scopes"] += new["scopes"]
        old["calls"] += new["calls"]
        old["closed"] &= new["closed"]
        old["relays"] |= new["relays"]
    return merged


def parse(name: str) -> ast.Module | None:
    with open(name, "rb") as file:
        source = file.read()
    try:
        compile(source, name, "exec", dont_inherit=True)  # finds errors that the grammar allows
        return ast.parse(source, name)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def main(job_path: str, report_path: str) -> None:
    with open(job_path, encoding="utf-8") as file:
        job = json.load(file)
    parsed = {name: parse(name) for name in job["files"]}
    trees = {name: tree for name, tree in parsed.items() if tree is not None}
    whole = job["whole"] and len(trees) == len(parsed)
    by_name = called_by_name(list(trees.values())) if whole else set()
    sys.setrecursionlimit(20_000)  # each elif nests
    report = {
        "statements": {name: outline(tree, by_name) for name, tree in trees.items()},
        "called_by_name": sorted(by_name),
    }
    with open(report_path, "w", encoding="utf-8") as file:
        file.write(json.dumps(report))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
