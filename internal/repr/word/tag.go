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
	Private // markers, boxes, histories, shapes, nodes and globals, which no program sees
	Handle
)

// The layouts of kinds that have more than one.
const (
	ASCIIString = String
	WideString  = String | layout
	PlacedPair  = Pair | layout
	Record      = Dict
	LargeDict   = Dict | layout
	Closure     = Procedure
	Builtin     = Procedure | layout
	Box         = Private | layout
	History     = Private | 2*layout
	Globals     = Private | 3*layout
	Shape       = Private | 4*layout
	DictNode    = Private | 5*layout
)

// Pairs are allocated in runs of up to LongestRun. The tag of a pair that is not
// placed has its index in the run, above the bit that says so.
const (
	LongestRun = 128
	indexShift = 9
)

// PairAt returns the tag of the pair at an index of its run.
func PairAt(index int) Tag { return Pair | Tag(index)<<indexShift }

// Object is the first field of every procedure, macro, condition and handle, so that
// the printer can name one without knowing its type.
type Object struct{ Name *string }
