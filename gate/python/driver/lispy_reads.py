"""Announces each file below the root that a target opens for reading.

A line goes to standard error before the file is read, so nothing in that file can take
it back. errorStream in stderr.go reads these lines.
"""

from __future__ import annotations

import os
import sys
from typing import Any, Callable

# After any of these, files may be read where no audit event shows it.
UNSEEN = ("subprocess.", "os.system", "os.exec", "os.fork", "os.spawn", "os.posix_spawn")
UNSEEN_TOO = ("_winapi.CreateProcess", "_posixsubprocess.", "ctypes.call", "ctypes.dlsym")
ANY_FILE = "*"


def announce_reads(own_name: Callable[[str], str]) -> None:
    stream, write, seen = os.dup(2), os.write, {""}

    def announce(name: str) -> None:
        if name not in seen:
            seen.add(name)
            write(stream, b"\0read " + name.encode("utf-8", "replace") + b"\0")

    def name_of(path: Any) -> str:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return ""
        return own_name(os.path.realpath(os.fsdecode(path)))

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and args[2] & os.O_TRUNC:
            seen.add(name_of(args[0]))  # from here on it holds what the run wrote
        elif (event == "open" and not args[2] & os.O_WRONLY) or event in ("os.rename", "os.link"):
            announce(name_of(args[0]))
        elif event == "import" and args[0].startswith("multiprocessing.popen"):
            announce(ANY_FILE)
        elif event == "import":
            announce(name_of(args[1]))  # set for an extension module
        elif event == "sqlite3.connect" or event.startswith((*UNSEEN, *UNSEEN_TOO)):
            announce(ANY_FILE)

    sys.addaudithook(audit)
