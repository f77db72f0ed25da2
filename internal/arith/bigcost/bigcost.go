// Package bigcost prices the work of math/big in steps and bytes, before it is
// done. A step buys about 16 products of two words.
package bigcost

import "math/big"

// Above this many words math/big halves its operands, and needs three products for four.
const karatsubaWords = 64

const unaffordable = 1 << 58

// Words returns the size of n in 64-bit words, on every architecture.
func Words(n *big.Int) int { return n.BitLen()/64 + 1 }

// Bytes returns the memory that an integer of so many words takes.
func Bytes(words int) int { return 64 + 8*min(words, unaffordable/8) }

// Multiply returns the steps to multiply integers of a and b words.
func Multiply(a, b int) int {
	long, short := max(a, b), min(a, b)
	if long > 1<<32 {
		return unaffordable
	}
	pieces := 1
	for ; short > karatsubaWords; short, long = (short+1)/2, (long+1)/2 {
		pieces *= 3
	}
	return 4 + pieces*(long*(short+2)/16)
}

// Divide returns the steps to divide an integer of a words by one of b.
func Divide(a, b int) int { return a/2 + 3*Multiply(max(a-b, 1), b) }

// Format returns the steps to write an integer in decimal.
func Format(words int) int { return 8*words + 2*Multiply(words, words) }

// Parse returns the steps to read an integer in decimal, which is quadratic.
func Parse(words int) int { return 8*words + words*words/16 }
