package word

// A Tag has a kind in its low byte, and one of that kind's layouts in its high byte.
type Tag uint16

const (
	tagBits = 16
	layout  = 1 << 8
)

// The kinds.
const (
	Nil Tag = iota
	Bool
	Empty
	BigInt
	_ // floats are never boxed
	String
	Symbol
	Pair
	Dict
	Procedure
	Macro
	Condition
	Private // markers, boxes and histories, which no program sees
)

// The layouts of kinds that have more than one.
const (
	ASCIIString = String
	WideString  = String | layout
	PlacedPair  = Pair | layout
	Closure     = Procedure
	Builtin     = Procedure | layout
	Box         = Private | layout
	History     = Private | 2*layout
)

// Object is the first field of every procedure, macro and condition, so that
// the printer can name one without knowing its type.
type Object struct{ Name *string }
