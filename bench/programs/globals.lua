low, high, position = 1, 0, 0
while position < 1500000 do
  low = (low + position % 251) % 65521
  high = (high + low) % 65521
  position = position + 1
end
emit(high * 65536 + low)
