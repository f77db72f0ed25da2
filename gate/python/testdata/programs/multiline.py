def check(name, size, limits):
    raise ValueError(
        "first line\n"
        f"  {name}: {size}\n"
        "\n"
        "second paragraph"
    )


class Builder:
    def step(self):
        return self

    def build(self, size):
        return check(
            "é",
            size,
            {
                "Low": 1,
            },
        )


(
    Builder()
    .step()
    .build(
        3,
    )
)
