function liveADay(c) {
  const toil = c.job === "miner" ? 3 : 1
  return {id: c.id, health: (c.health - toil + c.morale + 101) % 101, morale: c.morale, job: c.job, days: c.days + 1}
}
(function () {
  let colony = Array.from({length: 200}, (_, i) => ({id: i, health: 100, morale: i * 7 % 50, job: i % 2 === 0 ? "farmer" : "miner", days: 0}))
  for (let day = 0; day < 1500; day++) colony = colony.map(liveADay)
  emit(colony.reduce((total, c) => total + c.health + c.days, 0))
})()
