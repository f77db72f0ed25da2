local function thread(id, depth)
  local replies = {}
  if depth > 0 then
    for i = 0, 2 do replies[i + 1] = thread(id * 3 + i, depth - 1) end
  end
  return {id = id, author = "user" .. id % 50, pinned = id % 9 == 0, replies = replies}
end
local function quoted(text) return '"' .. text .. '"' end
local function encode(value)
  if type(value) == "string" then return quoted(value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  if #value == 0 and next(value) then
    for key, member in pairs(value) do parts[#parts + 1] = quoted(key) .. ":" .. encode(member) end
    return "{" .. table.concat(parts, ",") .. "}"
  end
  for i, item in ipairs(value) do parts[i] = encode(item) end
  return "[" .. table.concat(parts, ",") .. "]"
end
local total = 0
for id = 0, 399 do total = total + #encode(thread(id, 4)) end
emit(total)
