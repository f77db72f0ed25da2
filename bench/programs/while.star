def collatz_steps(limit):
    steps = 0
    for n in range(1, limit + 1):
        while n > 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1
    return steps

emit(collatz_steps(20000))
