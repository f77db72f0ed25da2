function perimeters(limit) {
  let total = 0
  for (let a = 1; a <= limit; a++)
    for (let b = a; b <= limit; b++)
      for (let c = b; c <= limit; c++)
        if (a * a + b * b === c * c) total += a + b + c
  return total
}
emit(perimeters(250))
