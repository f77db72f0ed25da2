"""Runs a target as `python ENTRY`, `python -m MODULE` or a script would, and reports how it ended.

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
from functools import partial
from importlib import import_module
from importlib.machinery import SourceFileLoader
from itertools import islice
from opcode import opmap
from types import ModuleType, TracebackType
from typing import Any, Callable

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


def missed_by(error: BaseException | None) -> list[str]:
    """Returns the files below the root for want of which a run failed, even if it hid the cause."""
    names = []
    for _ in range(LONGEST_CHAIN):
        if isinstance(error, FileNotFoundError) and isinstance(error.filename, (str, os.PathLike)):
            names.append(own_name(os.fsdecode(error.filename)))
        error = None if error is None else error.__context__
    return names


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


def become_main(folder: str, argv: list[str]) -> ModuleType:
    """Leaves the interpreter as it is when it starts on a script or a module."""
    sys.argv, sys.path[0] = argv, folder
    # The target's own random.py, say, must not lose to the one imported here.
    for name in list(sys.modules):
        top = os.path.join(folder, name.partition(".")[0])
        shadowed = os.path.isfile(top + ".py") or os.path.isfile(os.path.join(top, "__init__.py"))
        if shadowed and name.partition(".")[0] not in ("os", "io", "abc", "codecs", "site", "stat"):
            del sys.modules[name]
    module = ModuleType("__main__")
    vars(module).update(__builtins__=builtins)
    if "__annotations__" in globals():  # before 3.14
        vars(module).update(__annotations__={})
    sys.modules["__main__"] = module
    return module


def room() -> int:
    """Returns how many frames the recursion limit allows, from this one on."""
    try:
        return 1 + room()
    except RecursionError:
        return 1


Launch = Callable[[], Any]


def launchers(job: dict[str, Any]) -> tuple[Launch, Launch]:
    """Returns a function that runs the target, and one that measures the room it would have."""
    args = job.get("args", [])
    if job["module"]:
        import runpy

        become_main(ROOT, ["-m", *args])
        return partial(vars(runpy)["_run_module_as_main"], job["module"]), partial(room)
    if job["call"]:
        name, _, function = job["call"].partition(":")
        script = (
            f"import sys\nfrom {name} import {function.partition('.')[0]}\nsys.exit({function}())"
        )
        main = become_main(ROOT, [name.partition(".")[0], *args])
        launch = partial(eval, compile(script, "<script>", "exec", dont_inherit=True), vars(main))
        return launch, partial(eval, "1 + room()", globals())
    path = os.path.join(ROOT, *job["entry"].split("/"))
    module = become_main(os.path.dirname(path), [job["entry"], *args])
    loader = SourceFileLoader("__main__", path)
    vars(module).update(__file__=path, __cached__=None, __loader__=loader)
    code: Any = loader.get_code("__main__")
    return partial(eval, code, vars(module)), partial(eval, "1 + room()", globals())


def raise_recursion_limit(extra: int) -> None:
    """Keeps frames that are not the target's from counting against its limit."""
    get_limit, set_limit = sys.getrecursionlimit, sys.setrecursionlimit
    set_limit(get_limit() + extra)
    vars(sys)["getrecursionlimit"] = lambda: get_limit() - extra
    vars(sys)["setrecursionlimit"] = lambda n: set_limit(min(n + extra, 2**31 - 1) if n > 0 else n)


def run(job: dict[str, Any], hook_frames: int) -> BaseException | None:
    try:
        launch, measure = launchers(job)
        if job["witness"] != 1:
            raise_recursion_limit(sys.getrecursionlimit() - measure() + hook_frames)
        launch()
    except SystemExit as error:
        clean = error.code is None or (isinstance(error.code, int) and error.code == 0)
        return None if clean else error
    except BaseException as error:
        return error
    return None


def limit_files(size: int) -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def peak_memory() -> int:
    """Returns the most that was resident at once, apart from files. It may have been brief."""
    with open("/proc/self/status", encoding="ascii", errors="replace") as file:
        kibibytes = {line.split()[0]: line.split()[1:] for line in file}
    return int(kibibytes["VmHWM:"][0]) - int(kibibytes["RssFile:"][0]) << 10


def new_hook(job: dict[str, Any]) -> Any:
    witness = import_module(f"lispy_witness{job['witness']}").Witness
    terms = [job["dense"]] if job["witness"] >= 3 else []
    return witness(job["nonce"], os.path.dirname(ROOT), *terms)


def main(job_path: str, report_path: str) -> None:
    with open(job_path, encoding="utf-8") as file:
        job: dict[str, Any] = json.load(file)
    if job["memory"]:
        limit_files(job["memory"])
    if sys.flags.no_site:
        import_module("sitecustomize")
    random.seed(0)
    readings: dict[str, list[str]] = {}
    if job["variation"]:
        import lispy_vary

        readings = lispy_vary.vary(job["variation"], own_name)
    if job["seconds"] > 0 and hasattr(signal, "alarm"):
        # This ends a target that outlives whoever started it.
        signal.alarm(min(int(job["seconds"]) + 10, 1 << 30))
    if job["nonce"]:
        os.environ["LISPY_NONCE"] = job["nonce"]
    hook = new_hook(job) if job["witness"] else None
    if hook:
        hook.install(own_name)
    if job["list_reads"]:
        import lispy_reads

        lispy_reads.announce_reads(own_name)
    profile = import_module("lispy_profile").Profile(own_name) if job["profile"] else None
    report: dict[str, object] = {}
    process, open_file, encode = os.getpid(), open, json.dumps

    # Registered first, it runs last: after the target's threads and exit handlers.
    @atexit.register
    def finish() -> None:
        if os.getpid() != process or not report:
            return
        if job["memory"]:
            report.update(memory=peak_memory())
        if profile:
            report.update(profile=profile.report())
        if hook:
            report.update(hook.report())
        with open_file(report_path, "w", encoding="utf-8") as file:
            file.write(encode(report))
        if hook:
            with suppress(Exception):
                sys.stdout.flush()
            os._exit(0)  # what finalizers do at shutdown differs between versions

    limit = sys.getrecursionlimit()
    error = run(job, getattr(hook, "frames", 0))
    if error is not None and os.getpid() != process:
        raise error  # a forked child ends as it would have
    sys.setrecursionlimit(max(limit, sys.getrecursionlimit()))
    chain = chain_of(error)
    if hook and any(isinstance(e, RecursionError) for e in chain):
        hook.overflowed = True
    shown = getattr(sys, "tracebacklimit", None)
    report["frame_limit"] = min(max(shown, 0), 1 << 30) if isinstance(shown, int) else None
    report.update(
        exceptions=[describe(e) for e in chain], readings=readings, missed=missed_by(error)
    )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
