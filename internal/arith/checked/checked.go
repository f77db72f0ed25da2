// Package checked is integer arithmetic that reports overflow. Each function is small enough to be inlined.
package checked

import "math/bits"

// Add returns a + b, and whether that fits.
func Add(a, b int64) (sum int64, fits bool) {
	sum = a + b
	return sum, (sum^a)&(sum^b) >= 0
}

// Subtract returns a - b, and whether that fits.
func Subtract(a, b int64) (difference int64, fits bool) {
	difference = a - b
	return difference, (a^b)&(a^difference) >= 0
}

// Multiply returns a * b, and whether that fits.
func Multiply(a, b int64) (product int64, fits bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int64(low), int64(high)-a>>63&b-b>>63&a == int64(low)>>63
}
