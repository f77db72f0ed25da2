def insert(tree, key):
    if not tree:
        return (key, None, None)
    if key < tree[0]:
        return (tree[0], insert(tree[1], key), tree[2])
    return (tree[0], tree[1], insert(tree[2], key))

def total_depth(tree, depth):
    if not tree:
        return 0
    return depth + total_depth(tree[1], depth + 1) + total_depth(tree[2], depth + 1)

def grow(size):
    key, tree = 1, None
    for _ in range(size):
        tree = insert(tree, key)
        key = key * 75 % 65537
    return tree

emit(total_depth(grow(30000), 1))
