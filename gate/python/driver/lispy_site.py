"""Makes the packages that a target declares the only ones that Python sees.

It is the sitecustomize of a run, so it holds for any Python that the target starts too.
"""

from __future__ import annotations

import os
import site
import sys


def isolate() -> None:
    if sys.flags.no_site:
        environment = os.path.dirname(os.path.dirname(sys.executable))
        if os.path.isfile(os.path.join(environment, "pyvenv.cfg")):
            sys.prefix = sys.exec_prefix = environment
        site.setquit()
        site.setcopyright()
        site.sethelper()
    else:
        installed = {*site.getsitepackages(), site.USER_SITE}
        del sys.path[next((i for i, p in enumerate(sys.path) if p in installed), len(sys.path)) :]
        sys.meta_path[:] = [f for f in sys.meta_path if f.__module__.startswith("_frozen_import")]
    site.addsitedir(os.path.join(os.path.dirname(os.path.dirname(__file__)), "site-packages"))


isolate()
