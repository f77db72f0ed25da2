package lisp

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/lispy/lispy/internal/arith/bigcost"
	"github.com/lispy/lispy/internal/repr/word"
)

// Int returns an integer.
func Int(n int64) Value { return Value(word.Int(n)) }

// Float returns a float, which must be finite.
func Float(f float64) Value { return Value(word.Float(f)) }

// BigInt returns an integer. The caller must not change n afterwards.
func BigInt(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return Value(word.Ref(word.BigInt, 0, n))
}

// IsNumber reports whether v is an integer or a float.
func (v Value) IsNumber() bool { return v.word().IsNumber() || v.word().Tag() == word.BigInt }

// Int returns the value of an integer, and whether v is one that fits.
func (v Value) Int() (int64, bool) { return word.Word(v).Int(), word.Word(v).IsInt() }

// BigInt returns the value of any integer, or nil. The caller must not change it.
func (v Value) BigInt() *big.Int {
	switch w := v.word(); {
	case w.IsInt():
		return big.NewInt(w.Int())
	case w.Is(word.BigInt):
		return word.Deref[big.Int](w)
	}
	return nil
}

// Whole returns the integer that a float such as 6.0 equals, and any other value as it is.
// Beyond 2^53 a float stays one, since it may have been rounded.
func (v Value) Whole() Value {
	if w := v.word(); w.IsFloat() && w.Float() == math.Trunc(w.Float()) && math.Abs(w.Float()) <= 1<<53 {
		return Int(int64(w.Float()))
	}
	return v
}

// Float returns the float nearest to a number, and whether there is one.
func (v Value) Float() (float64, bool) {
	switch w := v.word(); {
	case w.IsFloat():
		return w.Float(), true
	case w.IsInt():
		return float64(w.Int()), true
	case w.Is(word.BigInt) && v.BigInt().BitLen() <= 1024:
		f, _ := v.BigInt().Float64()
		return f, !math.IsInf(f, 0)
	}
	return 0, false
}

// CompareNumbers orders two numbers exactly, even an integer against a float.
func CompareNumbers(meter Meter, a, b Value) int {
	x, y := a.word(), b.word()
	switch {
	case x.IsInt() && y.IsInt():
		return cmp.Compare(x.Int(), y.Int())
	case x.IsFloat() && y.IsFloat():
		return cmp.Compare(x.Float(), y.Float())
	case x.IsFloat():
		return -CompareNumbers(meter, b, a)
	case y.IsFloat():
		return compareWithFloat(meter, a, y.Float())
	}
	p, q := a.BigInt(), b.BigInt()
	meter.Spend(1+min(bigcost.Words(p), bigcost.Words(q))/8, 0)
	return p.Cmp(q)
}

func compareWithFloat(meter Meter, integer Value, f float64) int {
	if n, ok := integer.Int(); ok && -1<<53 <= n && n <= 1<<53 {
		return cmp.Compare(float64(n), f)
	}
	meter.Spend(8, 0)
	n := integer.BigInt()
	if n.BitLen() > 1024 {
		return n.Sign()
	}
	return new(big.Float).SetInt(n).Cmp(big.NewFloat(f))
}

// ParseNumber reads a decimal integer or float, with an optional sign. It
// returns nil for any other text, and an error for a float that is too large.
func ParseNumber(meter Meter, s string) (Value, error) {
	meter.Spend(len(s)/4, 0)
	digits := s
	if s != "" && (s[0] == '+' || s[0] == '-') {
		digits = s[1:]
	}
	if digits == "" || digits[0] != '.' && (digits[0] < '0' || digits[0] > '9') {
		return Nil(), nil
	}
	if strings.Trim(digits, "0123456789") == "" {
		return parseInteger(meter, s), nil
	}
	if strings.Trim(digits, "0123456789.eE+-") != "" {
		return Nil(), nil
	}
	f, err := strconv.ParseFloat(s, 64)
	switch {
	case math.IsInf(f, 0):
		return Nil(), &Error{Category: InvalidData, Message: "the number " + Brief(Symbol(s)) + " is too large for a float"}
	case err == nil:
		return Float(f), nil
	}
	return Nil(), nil
}

func parseInteger(meter Meter, s string) Value {
	if len(s) <= 20 {
		if n, err := strconv.ParseInt(s, 10, 64); err == nil {
			return Int(n)
		}
	}
	n, words := new(big.Int), len(s)/19+1
	meter.Await(bigcost.Parse(words), bigcost.Bytes(words), func() { n.SetString(s, 10) })
	return BigInt(n)
}

func appendNumber(meter Meter, out []byte, v Value) []byte {
	switch w := v.word(); {
	case w.IsInt():
		return strconv.AppendInt(out, w.Int(), 10)
	case w.IsFloat():
		meter.Spend(4, 0)
		return appendFloat(out, w.Float())
	}
	n := v.BigInt()
	var digits []byte
	meter.Await(bigcost.Format(bigcost.Words(n)), 64*bigcost.Words(n), func() { digits = n.Append(nil, 10) })
	return append(out, digits...)
}

// appendFloat spells f as Python does: the shortest digits that read back, with
// an exponent outside [1e-4, 1e16), and never like an integer.
func appendFloat(out []byte, f float64) []byte {
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.AppendFloat(out, f, 'e', -1, 64)
	}
	start := len(out)
	out = strconv.AppendFloat(out, f, 'f', -1, 64)
	if bytes.IndexByte(out[start:], '.') < 0 {
		out = append(out, ".0"...)
	}
	return out
}
