const makeTally = total => amount => total += amount
const makeScaler = factor => n => n * factor % 1009
const chain = (before, after) => n => after(before(n))
function drive(rounds) {
  let result = 0
  for (let r = 0; r < rounds; r++) {
    const step = chain(makeScaler(r), makeTally(r))
    for (let i = 0; i < 20; i++) result = (result + step(i)) % 999983
  }
  return result
}
emit(drive(40000))
