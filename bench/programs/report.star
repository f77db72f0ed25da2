def line(e):
    return "%s | %d | %s" % (e["name"] + " " * (12 - len(e["name"])), e["score"], "#" * (e["score"] // 1000))

def report(day):
    entries = [{"name": "agent-%d" % i, "score": (i + day) * 7919 % 101 * 100 + i} for i in range(100)]
    ranked = sorted(entries, key = lambda e: e["score"], reverse = True)
    return "\n".join([line(e) for e in ranked[:50]])

def main():
    total = 0
    for day in range(800):
        total += len(report(day))
    emit(total)
main()
