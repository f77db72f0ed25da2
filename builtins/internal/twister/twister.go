// Package twister draws the numbers that CPython's random module does: Matsumoto and
// Nishimura's MT19937, seeded from an integer's 32-bit words.
package twister

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

const (
	degree = 624
	middle = 397

	// Size is the length of the binary form.
	Size = 4*degree + 4
)

// A Twister is a generator. Its zero value is not seeded.
type Twister struct {
	state [degree]uint32
	used  uint32
}

// New is random.seed for an integer, whose sign does not count.
func New(seed *big.Int) *Twister {
	t, key := &Twister{used: degree}, wordsOf(seed)
	s := &t.state
	s[0] = 19650218
	for i := 1; i < degree; i++ {
		s[i] = 1812433253*(s[i-1]^s[i-1]>>30) + uint32(i)
	}
	i := 1
	stir := func(factor, addend uint32) {
		s[i] = (s[i] ^ (s[i-1]^s[i-1]>>30)*factor) + addend
		if i++; i == degree {
			s[0], i = s[degree-1], 1
		}
	}
	for round := range max(degree, len(key)) {
		j := round % len(key)
		stir(1664525, key[j]+uint32(j))
	}
	for range degree - 1 {
		stir(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
	return t
}

// wordsOf returns the magnitude of n, with its lowest word first.
func wordsOf(n *big.Int) []uint32 {
	words := make([]uint32, max((n.BitLen()+31)/32, 1))
	bytes := n.FillBytes(make([]byte, 4*len(words)))
	for i := range words {
		words[i] = binary.BigEndian.Uint32(bytes[len(bytes)-4*(i+1):])
	}
	return words
}

func (t *Twister) next() uint32 {
	if s := &t.state; t.used >= degree {
		for i := range s {
			joined := s[i]&(1<<31) | s[(i+1)%degree]&(1<<31-1)
			s[i] = s[(i+middle)%degree] ^ joined>>1 ^ joined&1*0x9908b0df
		}
		t.used = 0
	}
	y := t.state[t.used]
	t.used++
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// Float64 is random.random.
func (t *Twister) Float64() float64 {
	high, low := uint64(t.next()>>5), uint64(t.next()>>6)
	return float64(high<<26|low) / (1 << 53)
}

// Int64N is random.randrange, for a bound above zero.
func (t *Twister) Int64N(bound int64) int64 {
	for width := bits.Len64(uint64(bound)); ; {
		drawn := int64(t.next() >> max(32-width, 0))
		if width > 32 {
			drawn |= int64(t.next()>>(64-width)) << 32
		}
		if drawn < bound {
			return drawn
		}
	}
}

// IntN is Int64N.
func (t *Twister) IntN(bound int) int { return int(t.Int64N(int64(bound))) }

// Shuffle is random.shuffle.
func (t *Twister) Shuffle(n int, swap func(i, j int)) {
	for i := n - 1; i > 0; i-- {
		swap(i, t.IntN(i+1))
	}
}

// Append adds the binary form to out.
func (t *Twister) Append(out []byte) []byte {
	for _, word := range t.state {
		out = binary.LittleEndian.AppendUint32(out, word)
	}
	return binary.LittleEndian.AppendUint32(out, t.used)
}

// Read returns the generator in the first Size bytes.
func Read(saved []byte) *Twister {
	t := &Twister{used: binary.LittleEndian.Uint32(saved[4*degree:])}
	for i := range t.state {
		t.state[i] = binary.LittleEndian.Uint32(saved[4*i:])
	}
	return t
}
