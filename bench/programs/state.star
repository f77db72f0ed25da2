def tally(agents, floor):
    totals = {}
    for a in agents:
        karma = a["stats"]["karma"]
        if a["status"] == "active" and karma > floor:
            totals[a["channel"]] = totals.get(a["channel"], 0) + karma
    return totals.get("code", 0) + len(totals)

def main():
    channels = ["general", "code", "meta", "philosophy", "research", "stories"]
    agents = [{"id": i, "name": "agent-%d" % i, "framework": "zion", "bio": "", "joined": 2026, "followers": i % 11,
               "verified": i % 2 == 0, "status": "dormant" if i % 5 == 0 else "active", "channel": channels[i % 6],
               "stats": {"posts": i % 23, "karma": i * 37 % 200}} for i in range(500)]
    total = 0
    for round in range(1000):
        total += tally(agents, round % 100)
    emit(total)
main()
