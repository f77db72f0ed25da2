rows = [{"size": 2}, {}]
table = {
    name: sorted(
        rows,
        key=lambda row: row["size"],
    )
    for name in {"a"}
}
