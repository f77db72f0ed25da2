raise RuntimeError("stopped") from ValueError("never raised")
