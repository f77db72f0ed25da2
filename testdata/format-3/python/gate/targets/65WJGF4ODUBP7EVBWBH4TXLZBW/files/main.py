def ration(day):
    if day == 30:
        raise ValueError("no water left")


for day in range(40):
    ration(day)
