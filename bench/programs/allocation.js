function insert(tree, key) {
  if (!tree) return [key, null, null]
  if (key < tree[0]) return [tree[0], insert(tree[1], key), tree[2]]
  return [tree[0], tree[1], insert(tree[2], key)]
}
function totalDepth(tree, depth) {
  return tree ? depth + totalDepth(tree[1], depth + 1) + totalDepth(tree[2], depth + 1) : 0
}
function grow(size) {
  let key = 1, tree = null
  for (let i = 0; i < size; i++) {
    tree = insert(tree, key)
    key = key * 75 % 65537
  }
  return tree
}
emit(totalDepth(grow(30000), 1))
