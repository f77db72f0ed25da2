"""What the bakery has in stock."""


class OutOfStock(Exception):
    """The pantry has less than a recipe needs."""


class Pantry:
    def __init__(self, **kilos: int) -> None:
        self.kilos = kilos

    def take(self, item: str, kilos: int) -> int:
        if kilos > self.kilos[item]:
            raise OutOfStock(f"{kilos} kg of {item} wanted, {self.kilos[item]} left")
        self.kilos[item] -= kilos
        return kilos
