local function insert(tree, key)
  if not tree then return {key, false, false} end
  if key < tree[1] then return {tree[1], insert(tree[2], key), tree[3]} end
  return {tree[1], tree[2], insert(tree[3], key)}
end
local function total_depth(tree, depth)
  if not tree then return 0 end
  return depth + total_depth(tree[2], depth + 1) + total_depth(tree[3], depth + 1)
end
local function grow(size)
  local key, tree = 1, false
  for _ = 1, size do
    tree = insert(tree, key)
    key = key * 75 % 65537
  end
  return tree
end
emit(total_depth(grow(30000), 1))
