class Parser:
    class Stuck(Exception):
        pass


def parse():
    raise Parser.Stuck


parse()
