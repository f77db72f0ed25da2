function checksum(salt) {
  const numbers = Array.from({length: 1000}, (_, i) => (i + salt) * 7919 % 10007)
  const evens = numbers.filter(n => n % 2 === 0)
  const ordered = numbers.concat(evens).sort((a, b) => a - b)
  return ordered.reduce((hash, n) => (hash * 33 + n) % 65521, 0)
}
let total = 0
for (let salt = 0; salt < 200; salt++) total += checksum(salt)
emit(total)
