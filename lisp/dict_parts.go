package lisp

import (
	"iter"

	"github.com/lispy/lispy/internal/repr/word"
)

// The versions of a large dict share most of their nodes. Whoever walks a whole session
// sees each node as a value that no program does, and so visits it only once.

// IsTree reports whether v is a large dict or one of its nodes.
func (v Value) IsTree() bool { return v.isLargeDict() || v.word().Is(word.DictNode) }

func nodeValue(link word.Link, height uint8) Value {
	if link == (word.Link{}) {
		return Nil()
	}
	return Value(word.Ref(word.DictNode, int(height), word.Follow[byte](link)))
}

func (v Value) link() word.Link { return word.LinkTo(word.Deref[byte](v.word())) }

// Parts yields the nodes that a tree has, or the keys and values if it is a leaf. It leaves
// out the values that differ from version to version, which are small and flat.
func (v Value) Parts() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		more := true
		v.mapParts(false, func(part Value) Value {
			more = more && yield(part)
			return part
		})
	}
}

// WithParts returns a copy of a tree that has replace(part) for each of its Parts. Keys
// must stay equal.
func (v Value) WithParts(meter Meter, replace func(Value) Value) Value {
	meter.Spend(1, nodeBytes)
	return v.mapParts(true, replace)
}

func (v Value) mapParts(copies bool, replace func(Value) Value) Value {
	switch height := uint8(v.word().Size()); {
	case v.isLargeDict():
		d := *v.large()
		d.entries.root = replace(nodeValue(d.entries.root, d.entries.height)).link()
		d.entries.last = word.Follow[entryLeaf](replace(nodeValue(word.LinkTo(d.entries.last), 0)).link())
		if copies {
			return new(d).atVersion(v.version())
		}
	case height > 0:
		branch := *word.Follow[entryBranch](v.link())
		for i, child := range branch {
			branch[i] = replace(nodeValue(child, height-1)).link()
		}
		if copies {
			return nodeValue(word.LinkTo(new(branch)), height)
		}
	default:
		leaf := *word.Follow[entryLeaf](v.link())
		for i, e := range leaf {
			if leaf[i].key = replace(e.key); !e.value.word().Is(word.History) {
				leaf[i].value = replace(e.value)
			}
		}
		if copies {
			return nodeValue(word.LinkTo(new(leaf)), 0)
		}
	}
	return v
}
