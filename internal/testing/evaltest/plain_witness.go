package evaltest

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"

	"github.com/lispy/lispy/lisp"
)

// Witness folds the texts that end a run, and returns the sum.
func (p *Plain) Witness(ending ...string) []byte {
	p.fold('T', ending...)
	return p.witness.Sum(nil)
}

func placeID(function string, at lisp.Position) uint32 {
	h := fnv.New32a()
	fmt.Fprintf(h, "%s %v", function, at)
	return h.Sum32()
}

func (p *Plain) fold(kind byte, texts ...string) {
	for _, text := range texts {
		p.witness.Write(append(binary.LittleEndian.AppendUint64([]byte{kind}, uint64(len(text))), text...))
	}
}

// assign folds a value that is about to be assigned, if the program itself wrote the symbol.
func (p *Plain) assign(symbol lisp.Value, v any) any {
	if data, isData := v.(lisp.Value); p.version > 1 && !fromLibrary(symbol) && isData {
		p.witness.Write(p.appendValue([]byte{'A'}, data))
	} else if p.version > 1 && !fromLibrary(symbol) {
		p.witness.Write([]byte("A_"))
	}
	return v
}

func (p *Plain) foldEntry(procedure, site uint32, args []lisp.Value) {
	out := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32([]byte{'E'}, procedure), site)
	for _, arg := range args {
		out = p.appendValue(out, arg)
	}
	p.witness.Write(out)
}

// appendValue knows only short values, which never use up the allowance.
func (p *Plain) appendValue(out []byte, v lisp.Value) []byte {
	f, _ := v.Float()
	switch n, small := v.Int(); {
	case small:
		var digits []byte
		for zigzag := uint64(n<<1 ^ n>>63); zigzag > 0; zigzag >>= 8 {
			digits = append(digits, byte(zigzag))
		}
		return append(append(out, byte(len(digits))), digits...)
	case v.Kind() == lisp.KindInt:
		big := v.BigInt()
		out = binary.LittleEndian.AppendUint32(binary.AppendVarint(append(out, 'b'), int64(big.Sign()*big.BitLen())), uint32(big.Bits()[0]))
		for _, digit := range big.Bits()[:len(big.Bits())*(p.version-1)] {
			out = binary.LittleEndian.AppendUint64(out, uint64(digit))
		}
		return out
	case v.Kind() == lisp.KindFloat:
		return binary.LittleEndian.AppendUint64(append(out, 'f'), math.Float64bits(f))
	case v.Kind() == lisp.KindString:
		return append(append(out, 's', byte(len(v.Text()))), v.Text()...)
	case v.Kind() == lisp.KindSymbol:
		return append(append(out, 'y', byte(len(v.Name()))), v.Name()...)
	case v == lisp.Empty() && p.version > 1:
		return append(out, 'e')
	case v.IsNull():
		return append(out, '0')
	case v == lisp.Bool(true):
		return append(out, 't')
	case v == lisp.Bool(false):
		return append(out, 'n')
	case v.IsPair() && p.version > 1:
		out = append(out, 'l', byte(v.Len()))
		for item := range v.Items() {
			out = p.appendValue(out, item)
		}
		return out
	}
	return append(out, '_')
}
