def live_a_day(c):
    toil = 3 if c["job"] == "miner" else 1
    return {"id": c["id"], "health": (c["health"] - toil + c["morale"]) % 101, "morale": c["morale"], "job": c["job"], "days": c["days"] + 1}

def main():
    colony = [{"id": i, "health": 100, "morale": i * 7 % 50, "job": "farmer" if i % 2 == 0 else "miner", "days": 0} for i in range(200)]
    for _ in range(1500):
        colony = [live_a_day(c) for c in colony]
    total = 0
    for c in colony:
        total += c["health"] + c["days"]
    emit(total)
main()
