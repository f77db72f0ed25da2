"""Rewrites a target's code so that it calls the blocks and sites of lispy_tally.py.

A statement that computes a value is compiled twice: as it is, and with its sites. The flag of the
block around it chooses. The code holds blocks and sites as constants, so it gains no global.

    flag = next(block.flags) and block.begin(day)
    if flag: self.state = site.keep(step(day))
    else: self.state = step(day)
"""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from types import CodeType
from typing import Any

from lispy_instrument import COMPREHENSIONS, FUNCTIONS, MUTED
from lispy_tally import Block, Function, Recorder, Site


def words(*patterns: str) -> list[re.Pattern[str]]:
    """Each starts with plain text, which re finds many times sooner than a choice."""
    return [re.compile(pattern) for pattern in patterns]


# What a line with one of these computes, or chooses, differs between versions or machines.
VARYING = words(
    r"sys\.(\w*version|platform|implementation|executable|\w*prefix|path\b|modules)",
    r"hasattr\((os|sys|signal|socket|time|math|re|ast|typing|str|int)\b",
    *r"version_info os\.name\b sysconfig builtins getmembers __(dict|doc|annotations)__".split(),
    *r"PY(THON)?_?\d platform\.\w+\( dir(?<![\w.]dir)\( vars(?<![\w.]vars)\( globals\(".split(),
)
SUSPENDS = words(r"yield\b", r"await\b")
SLEEPS = words(r"sleep\(", r"wait\(")
READS_LOCALS = words(r"locals\b", r"vars\(\)", r"dir\(\)", r"eval\(", r"exec\(")
# These store their last argument in a collection.
STORING = frozenset("append appendleft add insert extend update setdefault put heappush".split())

LEAVES = (ast.Name, ast.Constant)
LITERALS = (ast.Constant, ast.Dict, ast.List, ast.Set, ast.Tuple)
NO_CHILDREN = (ast.expr_context, ast.operator, ast.unaryop, ast.boolop, ast.cmpop)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
LOAD, STORE = ast.Load(), ast.Store()


def copy(node: Any, **changed: Any) -> Any:
    return type(node)(**{**vars(node), **changed})


def names_in(target: ast.AST) -> list[str]:
    if isinstance(target, (ast.Tuple, ast.List)):
        return [name for part in target.elts for name in names_in(part)]
    return [target.id] if isinstance(target, ast.Name) else []


class Lines:
    """The lines of a source that match one of some patterns."""

    def __init__(self, patterns: list[re.Pattern[str]], source: str) -> None:
        self._numbers, line, at = [], 1, 0
        for start in sorted(match.start() for p in patterns for match in p.finditer(source)):
            line, at = line + source.count("\n", at, start), start
            self._numbers.append(line)

    def meet(self, node: Any) -> bool:
        i = bisect_left(self._numbers, node.lineno)
        return i < len(self._numbers) and self._numbers[i] <= node.end_lineno


class Scope:
    """The function or module that is being rewritten."""

    def __init__(self, body: Block, varying: set[str]) -> None:
        self.body = self.block = body
        self.varying = set(varying)  # names that were assigned on such lines
        self.depth = 0  # of loops
        self.assigned: set[str] = set()  # in the outermost of them
        self.is_module = self.suspends = self.has_variables = False


class Rewriter:
    def __init__(self, recorder: Recorder, name: str, source: str) -> None:
        self.recorder, self.name = recorder, name
        self.constants: dict[str, object] = {}
        self.varying, self.suspending = Lines(VARYING, source), Lines(SUSPENDS, source)
        self.introspecting, self.sleeping = Lines(READS_LOCALS, source), Lines(SLEEPS, source)
        module = Function(recorder, f"{name}:0:<module>")
        self.scope = Scope(Block(module, None, 1, source.count("\n") + 1), set())
        self.scope.is_module = True
        self.lines = 1, 1  # of the statement at hand
        self.at: dict[str, Any] = {}

    def compile(self, tree: ast.Module, path: str) -> CodeType:
        tree.body = self.statements(tree.body)
        return self.bind(compile(tree, path, "exec", dont_inherit=True))

    def bind(self, code: CodeType) -> CodeType:
        """Puts the objects in the place of the strings that stood for them."""
        bound = [
            self.bind(c)
            if type(c) is CodeType
            else self.constants.get(c, c)
            if type(c) is str
            else c
            for c in code.co_consts
        ]
        return code.replace(co_consts=tuple(bound))

    # New nodes.

    def move_to(self, node: Any) -> None:
        self.lines, self.at = (
            (node.lineno, node.end_lineno),
            {"lineno": node.lineno, "col_offset": 0},
        )

    def constant(self, value: object) -> ast.expr:
        mark = f"\0lispy {id(value)}"
        self.constants[mark] = value
        return ast.Constant(mark, **self.at)

    def member(self, owner: object, name: str, context: ast.expr_context = LOAD) -> ast.expr:
        return ast.Attribute(self.constant(owner), name, context, **self.at)

    def call(self, owner: object, method: str, *arguments: ast.expr) -> ast.expr:
        return ast.Call(self.member(owner, method), list(arguments), [], **self.at)

    def names(self, names: list[str]) -> list[ast.expr]:
        return [ast.Name(name, LOAD, **self.at) for name in names]

    def flag(self, block: Block, context: ast.expr_context = LOAD) -> ast.expr:
        if not self.scope.has_variables:
            return self.member(block, "is_on", context)
        return ast.Name(f"__lispy_{block.function.blocks.index(block)}__", context, **self.at)

    def is_always_on(self, block: Block) -> bool:
        return self.scope.is_module and block is self.scope.body

    def when_on(self, block: Block, watched: list[Any], plain: list[Any]) -> list[ast.stmt]:
        if self.is_always_on(block):
            return watched
        return [ast.If(self.flag(block), watched, plain, **self.at)]

    def take_flag(self, flags: object) -> ast.expr:
        # The name next may be the target's. Calling a bare constant would draw a warning.
        function = ast.BoolOp(
            ast.Or(), [ast.Constant(0, **self.at), self.constant(next)], **self.at
        )
        return ast.Call(function, [self.constant(flags)], [], **self.at)

    def begin(self, block: Block, arguments: list[str]) -> ast.expr:
        begin = self.call(block, "begin", *self.names(arguments))
        return ast.BoolOp(ast.And(), [self.take_flag(block.flags), begin], **self.at)

    def beginning(self, block: Block, arguments: list[str]) -> ast.stmt:
        return ast.Assign([self.flag(block, STORE)], self.begin(block, arguments), **self.at)

    def sampled(self, block: Block, arguments: list[str], watched: Any, plain: Any) -> ast.expr:
        return ast.IfExp(self.begin(block, arguments), watched, plain, **self.at)

    def site(self, is_result: bool = False) -> Site:
        return Site(self.scope.block, *self.lines, is_result)

    def kept(self, node: Any, is_result: bool = False) -> ast.expr:
        return self.call(self.site(is_result), "keep", self.expression(node, is_kept=True))

    # Expressions. None is changed in place, since the plain statement has it too.

    def expression(self, node: Any, is_kept: bool = False) -> Any:
        """Returns a node with its sites, or the node itself if it has none."""
        kind = type(node)
        if kind in LEAVES or not issubclass(kind, ast.AST) or issubclass(kind, NO_CHILDREN):
            return node
        if kind is ast.Lambda:
            return self.function_expression(node)
        if kind in COMPREHENSIONS:
            return self.comprehension(node)
        if kind is ast.Yield and node.value is not None:
            return copy(node, value=self.kept(node.value))
        changed, is_arithmetic = {}, kind is ast.BinOp
        for field in kind._fields:
            old = getattr(node, field, None)
            if type(old) is list:
                new: Any = [self.expression(item) for item in old]
                if new != old:
                    changed[field] = new
            elif (new := self.expression(old, is_arithmetic)) is not old:
                changed[field] = new
        node = copy(node, **changed) if changed else node
        return (
            self.call(self.site(), "keep_number", node) if is_arithmetic and not is_kept else node
        )

    def comprehension(self, node: Any) -> ast.expr:
        scope, field = self.scope, "value" if type(node) is ast.DictComp else "elt"
        first, *others = node.generators
        generators = [copy(first, iter=self.expression(first.iter)), *others]
        outer, item = scope.block, getattr(node, field)
        if type(item) is ast.Starred or item is None:
            return node  # type: ignore[no-any-return]
        block = scope.block = Block(outer.function, outer, *self.lines)
        targets = [name for g in generators for name in names_in(g.target)]
        item = self.sampled(block, targets, self.kept(item), item)
        scope.block = outer
        return copy(node, generators=generators, **{field: item})  # type: ignore[no-any-return]

    def function_expression(self, node: ast.Lambda) -> ast.expr:
        outer, maker = self.scope.block, self.scope.block.function
        label = f"{self.name}:{self.lines[0]}:<lambda>"
        block = self.scope.block = Block(Function(self.recorder, label, maker), None, *self.lines)
        body = self.sampled(block, parameters_of(node), self.kept(node.body, True), node.body)
        self.scope.block = outer
        return copy(node, body=body)  # type: ignore[no-any-return]

    # Statements.

    def varies(self, node: Any) -> bool:
        names = self.scope.varying
        if self.varying.meet(node):
            return True
        return bool(names) and any(type(n) is ast.Name and n.id in names for n in ast.walk(node))

    def statements(self, body: list[Any]) -> list[ast.stmt]:
        out: list[Any] = []
        last: Any = None  # the latest choice, which the next statement may join, and its block
        for node in body:
            self.move_to(node)
            scope = self.scope
            if hasattr(node, "body") or hasattr(node, "cases"):
                out += self.compound(node)
            elif watched := self.simple(node):
                block = scope.body if type(node) is ast.Return else scope.block
                if (
                    last
                    and last[0] is out[-1]
                    and last[1] is block
                    and not self.is_always_on(block)
                ):
                    out[-1].body += watched
                    out[-1].orelse.append(node)
                else:
                    out += self.when_on(block, watched, [node])
                    last = out[-1], block
            else:
                out.append(node)
        return out

    def simple(self, node: Any) -> list[ast.stmt] | None:
        """Returns a statement with its sites, or None if it has none."""
        kind, value, scope = type(node), getattr(node, "value", None), self.scope
        if (
            kind not in (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Return, ast.Expr)
            or not value
        ):
            return None
        targets = getattr(node, "targets", None) or [getattr(node, "target", node)]
        names = [name for target in targets for name in names_in(target)]
        if self.varying.meet(node):
            scope.varying.update(names)
            return None
        if scope.varying and self.varies(node):
            return None
        scope.assigned.update(names)
        if kind is ast.Return:
            outer, scope.block = scope.block, scope.body
            node, scope.block = copy(node, value=self.kept(value, True)), outer
            return [node]
        if kind is ast.AugAssign:
            return self.update(node)
        if kind is ast.Expr:
            return self.effect(node)
        is_plain = type(value) in (LITERALS if self.is_always_on(scope.block) else LEAVES)
        if is_plain and all(type(target) is ast.Name for target in targets):
            return None
        return [copy(node, value=self.kept(value))]

    def update(self, node: Any) -> list[ast.stmt]:
        target, value = node.target, self.expression(node.value, is_kept=True)
        if type(target) is ast.Name:
            result = self.call(self.site(), "keep", *self.names([target.id]))
            return [copy(node, value=value), ast.Expr(result, **self.at)]
        owner = self.call(self.site(), "through", target.value)
        return [copy(node, target=copy(target, value=owner), value=value)]

    def effect(self, node: Any) -> list[ast.stmt] | None:
        call, called = node.value, getattr(node.value, "func", None)
        name = getattr(called, "attr", None) or getattr(called, "id", None)
        if (name in STORING or name == "setattr") and call.args:
            *others, stored = call.args
            if type(stored) is not ast.Starred:
                return [copy(node, value=copy(call, args=[*others, self.kept(stored)]))]
        watched = self.expression(call)
        return None if watched is call else [copy(node, value=watched)]

    def compound(self, node: Any) -> list[ast.stmt]:
        if isinstance(node, FUNCTIONS):
            self.function(node)
            return [node]
        if type(node) is ast.ClassDef:
            self.methods(node)
            return [node]
        field = "iter" if hasattr(node, "iter") else "test"
        head = getattr(node, field, None)
        if head is not None and self.varies(head) or tries_import(node):
            return [node]
        if head is not None and type(node) is not ast.While:
            self.move_to(head)
            watched, block = self.expression(head), self.scope.block
            if watched is not head and not self.is_always_on(block):
                watched = ast.IfExp(self.flag(block), watched, head, **self.at)
            setattr(node, field, watched)
        if isinstance(node, LOOPS):
            return self.loop(node)
        for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            # A collector may end a generator at any time, or never.
            for name in (
                ("body", "orelse") if self.scope.suspends else ("body", "orelse", "finalbody")
            ):
                if hasattr(part, name):
                    setattr(part, name, self.statements(getattr(part, name)))
            if getattr(part, "name", None):
                part.body.insert(0, self.catching(part))
        return [node]

    def catching(self, handler: Any) -> ast.stmt:
        self.move_to(handler)
        tick = self.take_flag(self.recorder.gate()[0])
        note = ast.Expr(self.call(self.recorder, "caught", *self.names([handler.name])), **self.at)
        return ast.If(tick, [note], [], **self.at)

    def loop(self, node: Any) -> list[ast.stmt]:
        scope, outer = self.scope, self.scope.block
        if scope.depth == 0:
            scope.assigned = set()
        block = scope.block = Block(outer.function, outer, node.lineno, node.end_lineno)
        scope.depth += 1
        sites = len(outer.function.sites)
        node.body = self.statements(node.body)
        self.move_to(node)
        only_waits = len(outer.function.sites) == sites and self.sleeping.meet(node)
        if not only_waits or type(node) is not ast.While:
            node.body.insert(0, self.beginning(block, names_in(getattr(node, "target", node))))
        scope.depth -= 1
        # Few of a long loop's rounds are kept, so its variables are kept again when it ends.
        ending = [self.keep_if_bound(name) for name in sorted(scope.assigned) if scope.depth == 0]
        ending = ending and self.when_on(outer, ending, [])
        scope.block, at = outer, self.at
        node.orelse = self.statements(node.orelse)
        if scope.suspends or not ending:
            return [node, *ending]
        return [ast.Try([node], [], [], ending, **at)]

    def keep_if_bound(self, name: str) -> ast.stmt:
        site = Site(self.scope.block, self.lines[0], self.lines[0], False)
        keep = ast.Expr(self.call(site, "keep", *self.names([name])), **self.at)
        unbound = ast.ExceptHandler(
            self.member(site, "unbound"), None, [ast.Pass(**self.at)], **self.at
        )
        return ast.Try([keep], [unbound], [], [], **self.at)

    def methods(self, node: Any) -> None:
        """Leaves a class's other statements as they are, since a variable there is an attribute."""
        for child in node.body:
            if isinstance(child, FUNCTIONS):
                self.function(child)
            elif (
                type(child) is ast.ClassDef or type(child) is ast.If and not self.varies(child.test)
            ):
                self.methods(child)

    def function(self, node: Any) -> None:
        if node.name in MUTED:
            return
        function = Function(self.recorder, f"{self.name}:{node.lineno}:{node.name}")
        outer, block = self.scope, Block(function, None, node.lineno, node.end_lineno)
        scope = self.scope = Scope(block, outer.varying)
        scope.suspends = self.suspending.meet(node)
        scope.has_variables = not self.introspecting.meet(node)
        first = node.body[0]
        has_docstring = type(first) is ast.Expr and type(first.value) is ast.Constant
        body = self.statements(node.body[has_docstring:])
        self.move_to(node)
        node.body[has_docstring:] = [self.beginning(block, parameters_of(node)), *body]
        self.scope = outer


def parameters_of(function: Any) -> list[str]:
    spec = function.args
    return [a.arg for a in spec.posonlyargs + spec.args + spec.kwonlyargs]


def tries_import(node: Any) -> bool:
    """Reports whether a statement chooses by what can be imported."""
    caught = (n for h in getattr(node, "handlers", ()) if h.type for n in ast.walk(h.type))
    if not any(getattr(n, "id", "") in ("ImportError", "ModuleNotFoundError") for n in caught):
        return False
    return isinstance(node.body[0], (ast.Import, ast.ImportFrom))
