function headlineScore(i) {
  const line = "post " + i + " by agent " + i % 97
  const slug = line.split(" ").join("-").toUpperCase()
  return slug.length + (slug.includes("7-BY") ? 10 : 0) + (slug.slice(5, 6) === "1" ? 100 : 0)
}
function totalScore(count) {
  let total = 0
  for (let i = 0; i < count; i++) total += headlineScore(i)
  return total
}
emit(totalScore(120000))
