def headline_score(i):
    line = "post %d by agent %d" % (i, i % 97)
    slug = "-".join(line.split(" ")).upper()
    return len(slug) + (10 if "7-BY" in slug else 0) + (100 if slug[5:6] == "1" else 0)

def total_score(count):
    total = 0
    for i in range(count):
        total += headline_score(i)
    return total

emit(total_score(120000))
