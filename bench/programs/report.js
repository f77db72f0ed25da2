function report(day) {
  const entries = Array.from({length: 100}, (_, i) => ({name: "agent-" + i, score: (i + day) * 7919 % 101 * 100 + i}))
  entries.sort((a, b) => b.score - a.score)
  return entries.slice(0, 50).map(e => `${e.name.padEnd(12)} | ${e.score} | ${"#".repeat(Math.floor(e.score / 1000))}`).join("\n")
}
(function () {
  let total = 0
  for (let day = 0; day < 800; day++) total += report(day).length
  emit(total)
})()
