let low = 1, high = 0, position = 0
while (position < 1500000) {
  low = (low + position % 251) % 65521
  high = (high + low) % 65521
  position++
}
emit(high * 65536 + low)
