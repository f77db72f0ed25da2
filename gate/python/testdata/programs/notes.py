error = ValueError("bad row")
if hasattr(error, "add_note"):
    error.add_note("while reading row 3")
    error.add_note("Hint: check the header")
raise error
