def main():
    t = 0
    for i in range(20_000_000):
        t += i
    return t
main()
