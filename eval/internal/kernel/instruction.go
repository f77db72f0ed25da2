// Package kernel is a register machine for code that has no effects. Package eval
// compiles hot loops and procedures for it; eval/kernel.go says when, and how it gets back.
//
// A register has two halves: Nums holds an integer or a float without its tag, and
// Refs any value. The compiler knows which half each operand is in, so most
// instructions check nothing but their result. One that meets anything unusual,
// such as an overflow, ends the run, which is called bailing, and changes nothing outside the State.
//
// Constants, globals and variables all have fixed registers, so no instruction
// loads them. A call therefore saves its caller's registers, which start at 0.
package kernel

import "math/bits"

// Registers is how many there are. An operand is a byte, so it needs no bounds check.
const Registers = 256

// An Instruction most often stores B op C in A, or jumps if B and C compare.
type Instruction struct {
	Op         Op
	A, B, C, D uint8
	// When is the outcome of a test on which to jump. For a call, it says that Refs are in use.
	When bool
	To   int32
	Cost int32 // in steps
	K    uint64
	// Frame is what a Call takes up until it returns.
	Frame Room
}

// An Op is what an instruction does.
type Op uint8

// The operations. Those of integers and floats use Nums, and the others Refs.
// The compiler relies on the order: those up to Commit never go on to the next, and each IfAtMost follows its IfLess.
const (
	Bail Op = iota
	Finish
	Jump
	Round  // pays Cost, and jumps
	Commit // a Round that also makes a checkpoint: of the Nums A to D alone, unless When is set
	Enter  // pays Cost for an inlined call, which needs the Room K
	Call   // an Enter that saves the C lowest registers, moves B down from D, and jumps
	Return // gives B to register A of the Call

	MoveNum
	MoveRef
	BoxInt
	BoxFloat
	UnboxInt
	UnboxFloat // of any number
	IntToFloat

	AddInt
	SubtractInt
	MultiplyInt
	Quotient
	FloorDivide
	Modulo
	FloorDivideBy // a constant, whose Reciprocal is K and D
	ModuloBy
	AbsInt
	MinInt
	MaxInt

	AddFloat
	SubtractFloat
	MultiplyFloat
	DivideFloat
	AbsFloat
	MinFloat
	MaxFloat

	Add
	Subtract
	Multiply
	Abs
	Min
	Max

	IfLessInt
	IfAtMostInt
	IfEqualInt
	IfLessFloat
	IfAtMostFloat
	IfEqualFloat
	IfLess
	IfAtMost
	IfEqual     // by the builtin K, unless that is plain
	IfIdentical // likewise
	IfOdd
	IfTrue
	IfNull
	IfPair

	Car
	Cdr
	Get        // with the default D; if that gives nil, it stores any K but 0 in the Nums register To
	Builtin    // the Host's builtin K, of the C registers from B on
	FalseIfNil // the value of an or
	RefuseNil
	RefuseCode // a procedure or a macro
)

// Reciprocal returns what divides by a constant above 1 with a multiplication and a shift
// (Granlund and Montgomery's method), which is exact for dividends below 2^63.
func Reciprocal(divisor int64) (multiplier uint64, shift uint8) {
	width := bits.Len64(uint64(divisor) - 1)
	multiplier, _ = bits.Div64(1<<(width-1), 0, uint64(divisor))
	return multiplier + 1, uint8(width - 1)
}

// Room counts calls in progress, slots and sites, packed so that one subtraction compares all three.
type Room uint64

const (
	roomBits = 21
	// MostRoom is the most that a Room counts of each.
	MostRoom = 1<<(roomBits-2) - 1
	guards   = Room(1|1<<roomBits|1<<(2*roomBits)) << (roomBits - 1)
)

// NewRoom takes counts that are not negative, and cuts them to MostRoom.
func NewRoom(depth, slots, sites int) Room {
	return Room(min(depth, MostRoom) | min(slots, MostRoom)<<roomBits | min(sites, MostRoom)<<(2*roomBits))
}

// Counts is the inverse of NewRoom.
func (r Room) Counts() (depth, slots, sites int) {
	const mask = 1<<roomBits - 1
	return int(r & mask), int(r >> roomBits & mask), int(r >> (2 * roomBits))
}

// Holds reports whether each of r's counts is at least that of need.
func (r Room) Holds(need Room) bool { return ((r|guards)-need)&guards == guards }
