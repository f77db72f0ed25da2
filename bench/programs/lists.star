def checksum(salt):
    numbers = [(i + salt) * 7919 % 10007 for i in range(1000)]
    evens = [n for n in numbers if n % 2 == 0]
    hash = 0
    for n in sorted(numbers + evens):
        hash = (hash * 33 + n) % 65521
    return hash

total = 0
for salt in range(200):
    total += checksum(salt)
emit(total)
