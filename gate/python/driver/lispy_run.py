"""Runs a target as `python ENTRY ARG...` would, and reports how it ended.

Usage: lispy_run.py JOB REPORT, in the target's root. run.go describes both files.
"""

from __future__ import annotations

import atexit
import builtins
import json
import os
import random
import signal
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from itertools import islice
from opcode import opmap
from types import ModuleType, TracebackType
from typing import Any

ROOT = os.getcwd()
LONGEST_CHAIN = 200
LONGEST_MESSAGE = 1 << 20


def own_name(path: str) -> str:
    """Returns a path relative to the root, or "" if it lies elsewhere."""
    full = os.path.normpath(os.path.join(ROOT, path))
    if not os.path.normcase(full).startswith(os.path.normcase(ROOT + os.sep)):
        return ""
    return full[len(ROOT) + 1 :].replace(os.sep, "/")


def text_of(value: object) -> str:
    try:
        text = str(value)[:LONGEST_MESSAGE]
    except Exception:
        return "<exception str() failed>"
    return text.encode("utf-8", "backslashreplace").decode()


def frame(function: str, path: str, line: int | None, column: int) -> dict[str, object]:
    return {"function": function, "file": own_name(path), "line": line or 0, "column": column}


def column_of(entry: TracebackType) -> int:
    """Counts bytes from 1. Before 3.11 there are no columns, and it is 0."""
    positions: Any = getattr(entry.tb_frame.f_code, "co_positions", tuple)()
    for _, _, offset, _ in islice(positions, max(entry.tb_lasti, 0) // 2, None):
        return 0 if offset is None else int(offset) + 1
    return 0


def describe(error: BaseException) -> dict[str, object]:
    frames, deliberate, unparsed = [], False, False
    entry = error.__traceback__
    while entry is not None:
        code = entry.tb_frame.f_code
        frames.append(frame(code.co_name, code.co_filename, entry.tb_lineno, column_of(entry)))
        deliberate = code.co_code[entry.tb_lasti] == opmap["RAISE_VARARGS"]
        entry = entry.tb_next

    message: object = error
    if isinstance(error, SyntaxError) and isinstance(error.filename, str) and not deliberate:
        before = (error.text or "")[: max((error.offset or 0) - 1, 0)]
        column = len(before.encode("utf-8", "replace")) + 1 if error.text else 0
        frames.append(frame("<module>", error.filename, error.lineno, column))
        unparsed = True
    if isinstance(error, SyntaxError):
        message = error.msg

    kind = type(error)
    module = "" if kind.__module__ in ("builtins", "__main__") else f"{kind.__module__}."
    notes = vars(error).get("__notes__")
    return {
        "type": module + kind.__qualname__,
        "message": text_of(message),
        "notes": [text_of(note) for note in notes] if isinstance(notes, list) else [],
        "frames": frames[::-1],
        "deliberate": deliberate or isinstance(error, SystemExit),
        "unparsed": unparsed,
    }


def chain_of(error: BaseException | None) -> list[BaseException]:
    """Returns an exception, and then those that Python would print above it."""
    chain: list[BaseException] = []
    while error is not None and len(chain) < LONGEST_CHAIN and all(error is not e for e in chain):
        chain.append(error)
        error = error.__cause__ if error.__suppress_context__ else error.__context__
    return chain


def become_main(path: str, argv: list[str]) -> ModuleType:
    """Leaves the interpreter as it is when it starts on a script."""
    folder = os.path.dirname(path)
    sys.argv, sys.path[0] = argv, folder
    # The target's own random.py, say, must not lose to the one imported here.
    for name in list(sys.modules):
        top = os.path.join(folder, name.partition(".")[0])
        shadowed = os.path.isfile(top + ".py") or os.path.isfile(os.path.join(top, "__init__.py"))
        if shadowed and name.partition(".")[0] not in ("os", "io", "abc", "codecs", "site", "stat"):
            del sys.modules[name]
    module = ModuleType("__main__")
    loader = SourceFileLoader("__main__", path)
    vars(module).update(__file__=path, __cached__=None, __builtins__=builtins, __loader__=loader)
    sys.modules["__main__"] = module
    return module


def run(entry: str, args: list[str]) -> BaseException | None:
    path = os.path.join(ROOT, *entry.split("/"))
    module = become_main(path, [entry, *args])
    loader = SourceFileLoader("__main__", path)
    try:
        exec(loader.source_to_code(loader.get_data(path), path), vars(module))
    except SystemExit as error:
        clean = error.code is None or (isinstance(error.code, int) and error.code == 0)
        return None if clean else error
    except BaseException as error:
        return error
    return None


def main(job_path: str, report_path: str) -> None:
    with open(job_path, encoding="utf-8") as file:
        job: dict[str, Any] = json.load(file)
    if job["seconds"] > 0 and hasattr(signal, "alarm"):
        # This ends a target that outlives whoever started it.
        signal.alarm(min(int(job["seconds"]) + 10, 1 << 30))
    if job["nonce"]:
        os.environ["LISPY_NONCE"] = job["nonce"]
    witness = None
    if job["witness"]:
        from lispy_witness import Witness

        witness = Witness(job["nonce"], os.path.dirname(ROOT))
        witness.install(own_name)
    report: dict[str, object] = {}
    process, open_file, encode = os.getpid(), open, json.dumps

    # Registered first, it runs last: after the target's threads and exit handlers.
    @atexit.register
    def finish() -> None:
        if os.getpid() != process or not report:
            return
        if witness:
            report.update(entries=witness.total(), overflowed=witness.overflowed)
        with open_file(report_path, "w", encoding="utf-8") as file:
            file.write(encode(report))
        if witness:
            with suppress(Exception):
                sys.stdout.flush()
            os._exit(0)  # what finalizers do at shutdown differs between versions

    random.seed(0)
    limit = sys.getrecursionlimit()
    error = run(job["entry"], job.get("args", []))
    if error is not None and os.getpid() != process:
        raise error  # a forked child ends as it would have
    sys.setrecursionlimit(max(limit, sys.getrecursionlimit()))
    chain = chain_of(error)
    if witness and any(isinstance(e, RecursionError) for e in chain):
        witness.overflowed = True
    report["exceptions"] = [describe(e) for e in chain]


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
