function collatzSteps(limit) {
  let steps = 0
  for (let i = 1; i <= limit; i++) {
    let n = i
    while (n > 1) {
      n = n % 2 === 0 ? n / 2 : 3 * n + 1
      steps++
    }
  }
  return steps
}
emit(collatzSteps(20000))
