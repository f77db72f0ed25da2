def calculate(formula):
    return eval(formula)


calculate("1 +")
