import json


def load(text):
    return json.loads(text)


def attempt():
    try:
        load("[1,]")
    except ValueError as error:
        raise KeyError(f"bad settings: {error}")


try:
    attempt()
except KeyError as error:
    raise error
finally:
    print("done")
