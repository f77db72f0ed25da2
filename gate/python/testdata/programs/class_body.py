import dataclasses


def default():
    return int("x")


@dataclasses.dataclass
class Settings:
    class Inner:
        Size: int = default()
