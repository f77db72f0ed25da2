local function is_digit(c) return c ~= "" and ("0123456789"):find(c, 1, true) end
local function tokenize(text)
  local tokens, at = {}, 1
  while at <= #text do
    local c = text:sub(at, at)
    if is_digit(c) then
      local n = 0
      while is_digit(text:sub(at, at)) do n = n * 10 + tonumber(text:sub(at, at)); at = at + 1 end
      tokens[#tokens + 1] = n
    else
      if c ~= " " then tokens[#tokens + 1] = c end
      at = at + 1
    end
  end
  return tokens
end
local function parse(tokens)
  local at, sum = 1, nil
  local function take() at = at + 1; return tokens[at - 1] end
  local function factor()
    local token = take()
    if type(token) == "number" then return token end
    local inner = sum()
    take()
    return inner
  end
  local function product()
    local left = factor()
    while tokens[at] == "*" do left = {take(), left, factor()} end
    return left
  end
  function sum()
    local left = product()
    while tokens[at] == "+" or tokens[at] == "-" do left = {take(), left, product()} end
    return left
  end
  return sum()
end
local function evaluate(tree)
  if type(tree) == "number" then return tree end
  local a, b = evaluate(tree[2]), evaluate(tree[3])
  if tree[1] == "+" then return a + b elseif tree[1] == "-" then return a - b else return a * b end
end
local total = 0
for n = 0, 11999 do
  local formula = string.format("(%d + 12) * (7 - %d * 3) + 250 - 4 * (%d + 1)", n, n % 17, n % 1000)
  total = (total + evaluate(parse(tokenize(formula)))) % 1000003
end
emit(total)
