PRICES = {"tea": 3}


class Unpriced(Exception):
    pass


def price(item):
    try:
        return PRICES[item]
    except KeyError as error:
        raise Unpriced(f"no price for {item}\nask the manager") from error
