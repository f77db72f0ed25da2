"""Reads a requirement as PEP 508 writes it. The standard library has nothing for that."""

from __future__ import annotations

import operator
import os
import platform
import re
import sys

CLAUSE = r"\s*(~=|===?|!=|<=?|>=?)\s*([\w.*+!-]+)\s*"
REQUIREMENT = re.compile(
    r"\s*(?P<name>[A-Za-z0-9][\w.-]*)\s*(\[(?P<extras>[\w.,\s-]*)\])?\s*"
    rf"(@\s*\S+(?<!;)|\(?(?P<clauses>({CLAUSE},?)*)\)?)\s*(;(?P<marker>.*))?"
)
TOKEN = re.compile(r"""'[^']*'|"[^"]*"|not\s+in\b|[\w.]+|[<>=!~]+|\S""")
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
VARIABLES = {
    "python_version": "{}.{}".format(*sys.version_info),
    "python_full_version": platform.python_version(),
    "implementation_version": platform.python_version(),
    "implementation_name": sys.implementation.name,
    "platform_python_implementation": platform.python_implementation(),
    "os_name": os.name,
    "sys_platform": sys.platform,
    "platform_system": platform.system(),
    "platform_machine": platform.machine(),
    "platform_release": platform.release(),
    "platform_version": platform.version(),
}


def canonical(name: str, separator: str = "-") -> str:
    return re.sub(r"[-_.]+", separator, name).lower()


def release_of(version: str) -> list[int]:
    match = re.match(r"v?(\d+!)?(\d+(\.\d+)*)", version)
    return [int(part) for part in match[2].split(".")] if match else []


def compare(version: str, relation: str, bound: str) -> bool:
    """Goes by the numbers of the releases. Where only a suffix could decide, it says yes."""
    own, other = release_of(version), release_of(bound)
    if not own or not other or relation == "===":
        return (version == bound) == (relation != "!=")
    prefix = other[:-1] if relation == "~=" else other
    size = max(len(own), len(other))
    own, other = own + [0] * (size - len(own)), other + [0] * (size - len(other))
    if relation == "~=":
        return own >= other and own[: len(prefix)] == prefix
    if bound.endswith("*") and relation in ("==", "!="):
        return (own[: len(prefix)] == prefix) == (relation == "==")
    if own == other and re.search(r"[a-z]", version + bound):
        return True
    if relation in ORDERINGS:
        return bool(ORDERINGS[relation](own, other))
    return (own == other) == (relation == "==")


class Requirement:
    def __init__(self, text: str) -> None:
        match = REQUIREMENT.fullmatch(text)
        if not match:
            raise ValueError("it is not a name with versions and a marker, as pip takes them")
        self.text = text[: match.start("marker") - 1].strip() if match["marker"] else text.strip()
        self.name, self._marker = match["name"], match["marker"]
        self.extras = re.findall(r"[\w.-]+", match["extras"] or "")
        self._clauses = re.findall(CLAUSE, match["clauses"] or "")

    def allows(self, version: str) -> bool:
        return all(compare(version, relation, bound) for relation, bound in self._clauses)

    def applies(self, extra: str) -> bool:
        if self._marker is None:
            return True
        marker = Marker(TOKEN.findall(self._marker), extra)
        try:
            holds = marker.either()
        except (IndexError, RecursionError):
            raise ValueError("its marker is cut off") from None
        if marker.tokens:
            raise ValueError(f"its marker has {marker.tokens[0]} where it should end")
        return holds


class Marker:
    """Evaluates a marker by recursive descent."""

    def __init__(self, tokens: list[str], extra: str) -> None:
        self.tokens, self._variables = tokens, {**VARIABLES, "extra": extra}

    def take(self, token: str) -> bool:
        return self.tokens[:1] == [token] and bool(self.tokens.pop(0))

    def either(self) -> bool:
        holds = self.both()
        while self.take("or"):
            holds |= self.both()
        return holds

    def both(self) -> bool:
        holds = self.comparison()
        while self.take("and"):
            holds &= self.comparison()
        return holds

    def comparison(self) -> bool:
        if self.take("("):
            holds = self.either()
            if not self.take(")"):
                raise ValueError("its marker lacks a closing bracket")
            return holds
        is_extra = "extra" in self.tokens[:3]
        left, relation, right = self.value(), self.tokens.pop(0), self.value()
        if relation.endswith("in"):
            return (left in right) == (relation == "in")
        if not re.fullmatch(CLAUSE, relation + "0"):
            raise ValueError(f"its marker has {relation} in place of a comparison")
        if is_extra:
            left, right = canonical(left), canonical(right)
        return compare(left, relation, right)

    def value(self) -> str:
        token = self.tokens.pop(0)
        if len(token) > 1 and token[0] in "'\"":
            return token[1:-1]
        if token.replace(".", "_") not in self._variables:
            raise ValueError(f"its marker has the unknown variable {token}")
        return self._variables[token.replace(".", "_")]
