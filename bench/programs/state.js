(function () {
  const channels = ["general", "code", "meta", "philosophy", "research", "stories"]
  const agents = Array.from({length: 500}, (_, i) => ({id: i, name: "agent-" + i, framework: "zion", bio: "", joined: 2026, followers: i % 11,
    verified: i % 2 === 0, status: i % 5 === 0 ? "dormant" : "active", channel: channels[i % 6], stats: {posts: i % 23, karma: i * 37 % 200}}))
  function tally(floor) {
    const totals = {}
    agents.forEach(a => {
      const karma = a.stats.karma || 0
      if (a.status === "active" && karma > floor) totals[a.channel] = (totals[a.channel] || 0) + karma
    })
    return (totals.code || 0) + Object.keys(totals).length
  }
  let total = 0
  for (let round = 0; round < 1000; round++) total += tally(round % 100)
  emit(total)
})()
