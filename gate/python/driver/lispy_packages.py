"""Finds the installed packages that some requirements need, and imports none of them.

Usage: lispy_packages.py JOB REPORT. packages.go describes both files.
"""

from __future__ import annotations

import json
import os
import re
import site
import sys
from collections.abc import Iterator
from glob import escape, glob
from importlib import metadata
from typing import Any

from lispy_requirement import Requirement, canonical

SITES = [p for p in sys.path if p in {*site.getsitepackages(), site.USER_SITE}]


def modules_named(folder: str, name: str) -> list[str]:
    stem = os.path.join(escape(folder), escape(name))
    return [p for end in ("", ".py", ".*so", ".*pyd") for p in glob(stem + end)]


def entries_of(package: Any) -> Iterator[str]:
    """Yields a package's own files and folders. A namespace is shared, so it is entered."""
    folder = str(package.locate_file(""))
    yield str(package._path)
    if (record := package.read_text("RECORD")) is None:
        for name in (
            package.read_text("top_level.txt") or canonical(name_of(package), "_")
        ).split():
            yield from modules_named(folder, name)
        return
    for row in record.splitlines():
        path, parts = folder, row.rsplit(",", 2)[0].strip('"').split("/")
        if parts[0] in ("..", "", "__pycache__") or parts[0].endswith(".dist-info"):
            continue
        for part in parts:
            path = os.path.join(path, part)
            if os.path.isfile(os.path.join(path, "__init__.py")):
                break
        yield path


def name_of(package: Any) -> str:
    return str(package.metadata["Name"] or "")


def find(name: str) -> Any:
    for spelling in (name, canonical(name, "_"), canonical(name, ".")):
        for package in metadata.distributions(name=spelling):
            if canonical(name_of(package)) == canonical(name):
                return package
    return None


def provider_of(module: str) -> str:
    """Returns the name of the package that has a top-level module, or "" if none is installed."""
    paths = {path for folder in SITES for path in modules_named(folder, module)}
    if not paths:
        return name_of(namesake) if (namesake := find(module)) else ""
    inside = tuple(path + os.sep for path in paths)
    for package in metadata.distributions():
        if any(e in paths or e.startswith(inside) for e in entries_of(package)):
            return name_of(package)
    return module


class Environment:
    def __init__(self, project: str) -> None:
        self.versions: dict[str, str] = {}
        self.links: dict[str, str] = {}
        self.folders: set[str] = set()  # that an editable install adds to the path
        self.lacking: list[str] = []
        self.unfit: list[str] = []
        self._project = canonical(project)
        self._seen: set[tuple[str, str]] = set()

    def require(self, requirement: Requirement, is_direct: bool) -> None:
        if canonical(requirement.name) == self._project:
            return
        package = find(requirement.name)
        if package is None:
            self._require_module(requirement)
            return
        if is_direct and not requirement.allows(package.version):
            self.lacking.append(requirement.text)
            self.unfit.append(f"{name_of(package)} {package.version}")
        for extra in ("", *requirement.extras):
            if (canonical(requirement.name), extra) in self._seen:
                continue
            self._seen.add((canonical(requirement.name), extra))
            if not extra:
                self._add(package)
            for text in package.requires or ():
                try:
                    needed = Requirement(text)
                    applies = needed.applies(extra)
                except ValueError:
                    continue  # pip has installed the package all the same
                if applies:
                    self.require(needed, is_direct=False)

    def _require_module(self, requirement: Requirement) -> None:
        """Takes a module that was copied into site-packages, and so has no metadata."""
        name = requirement.name
        if not name.isidentifier() or provider_of(name) != name:
            self.lacking.append(requirement.text)
            return
        for folder in SITES:
            for path in modules_named(folder, name):
                self.links.setdefault(os.path.basename(path), path)

    def _add(self, package: Any) -> None:
        self.versions[canonical(name_of(package))] = package.version
        folder = str(package.locate_file(""))
        for path in filter(os.path.exists, set(entries_of(package))):
            self.links.setdefault(os.path.relpath(path, folder), path)
            if path.endswith(".pth") or os.path.basename(path).startswith("__editable__"):
                with open(path, encoding="utf-8", errors="replace") as file:
                    named = re.findall(r"^/.+|(?<=')/[^']+", file.read(), re.MULTILINE)
                self.folders.update(filter(os.path.isdir, named))


def main(job_path: str, report_path: str) -> None:
    with open(job_path, encoding="utf-8") as file:
        job = json.load(file)
    environment, unreadable = Environment(job["project"]), {}
    for text in job["requirements"] or ():
        try:
            requirement = Requirement(text)
            if requirement.applies(""):
                environment.require(requirement, is_direct=True)
        except ValueError as error:
            unreadable[text] = str(error)
    report = {
        "versions": environment.versions,
        "links": environment.links,
        "folders": sorted(environment.folders),
        "lacking": list(dict.fromkeys(environment.lacking)),
        "unfit": environment.unfit,
        "unreadable": unreadable,
        "sites": [*site.getsitepackages(), site.USER_SITE],
        "provider": job["module"] and provider_of(job["module"]),
    }
    with open(report_path, "w", encoding="utf-8") as file:
        file.write(json.dumps(report))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
