// Package sketch describes a large set in a few bytes, for a reader who has nearly the same set.
//
// A sketch is an invertible Bloom lookup table. Each member is XORed into three cells, with a checksum.
// The reader XORs its own members in too, which cancels all that both have, and then peels the rest off one by one.
package sketch

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"maps"
)

// A Member is a hash of something.
type Member [8]byte

// A Set has only true values.
type Set map[Member]bool

const (
	memberSize = len(Member{})
	cellSize   = memberSize + 2
	rows       = 3
)

// Of returns a sketch of at most size bytes. Each 15 bytes let a reader recover about one difference.
func Of(set Set, size int) []byte {
	t := make(table, max(size, 0)/(rows*cellSize)*rows*cellSize)
	for m := range set {
		t.toggle(m)
	}
	return t
}

// Recover returns the set that a sketch was made of, or nil if that differs too much from own.
func Recover(sketch []byte, own Set) Set {
	t := table(Of(own, len(sketch)))
	if len(t) == 0 || len(t) != len(sketch) {
		return nil
	}
	subtle.XORBytes(t, t, sketch)
	set := maps.Clone(own)
	for range len(t) / cellSize { // each difference empties a cell
		m, found := t.lone()
		if !found {
			break
		}
		if t.toggle(m); set[m] {
			delete(set, m)
		} else {
			set[m] = true
		}
	}
	if subtle.ConstantTimeCompare(t, make([]byte, len(t))) != 1 {
		return nil
	}
	return set
}

type table []byte

// place returns what a member adds to a cell, and the offset of its cell in each row.
func (t table) place(m Member) (cell [cellSize]byte, offsets [rows]int) {
	hash, width := sha256.Sum256(m[:]), len(t)/(rows*cellSize)
	copy(cell[copy(cell[:], m[:]):], hash[:])
	for row := range offsets {
		column := binary.LittleEndian.Uint32(hash[4+4*row:]) % uint32(width)
		offsets[row] = (row*width + int(column)) * cellSize
	}
	return cell, offsets
}

func (t table) toggle(m Member) {
	if len(t) == 0 {
		return
	}
	cell, offsets := t.place(m)
	for _, at := range offsets {
		subtle.XORBytes(t[at:], t[at:at+cellSize], cell[:])
	}
}

// lone finds a cell that holds one member alone.
func (t table) lone() (m Member, found bool) {
	for at := 0; at < len(t); at += cellSize {
		m = Member(t[at:])
		if cell, offsets := t.place(m); cell == [cellSize]byte(t[at:]) && offsets[at*rows/len(t)] == at {
			return m, true
		}
	}
	return m, false
}
