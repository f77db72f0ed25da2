def perimeters(limit):
    total = 0
    for a in range(1, limit + 1):
        for b in range(a, limit + 1):
            for c in range(b, limit + 1):
                if a * a + b * b == c * c:
                    total += a + b + c
    return total

emit(perimeters(250))
