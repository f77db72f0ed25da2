local function perimeters(limit)
  local total = 0
  for a = 1, limit do
    for b = a, limit do
      for c = b, limit do
        if a * a + b * b == c * c then total = total + a + b + c end
      end
    end
  end
  return total
end
emit(perimeters(250))
