package eval

import (
	"github.com/lispy/lispy/eval/internal/kernel"
	"github.com/lispy/lispy/internal/repr/record"
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// A get or a dict-set whose keys are short constant strings remembers the slot
// of each in the latest record. Any other case is left to the builtin, at the same price.

func isFieldName(key value) bool { return word.Word(key).Is(word.ASCIIString) && kernel.IsShort(key) }

// inlineField is a get whose key is a short string, and whose default is a constant too.
//
//go:noinline
func inlineField(s *inlineSite, collection operand, key, otherwise value) code {
	slot, compute, field := collection.slot, collection.asCode(), &record.Field{Key: word.Word(key)}
	return func(m *Machine) value {
		if m.rebound {
			return s.deoptimize(m)
		}
		var d value
		if compute == nil {
			d = m.stack[m.fp+slot]
		} else {
			d = compute(m)
		}
		if w := word.Word(d); w.Is(word.Record) {
			slot := field.Guess(w)
			if slot < 0 {
				slot = field.Find(w)
			}
			if v := word.AsSlice[value](w)[1+slot]; slot >= 0 && v.IsTrue() {
				return v
			}
		} else if !w.IsKind(word.Dict) {
			return s.slowPath(m, []value{d, key, otherwise}[:len(s.call.args)]...)
		}
		v, has := d.Get(m, key)
		return s.absentOrFalse(m, v, has, otherwise)
	}
}

// updatedFields returns nil unless c looks like a dict-set of fields.
func updatedFields(c *call) []record.Field {
	if c.calleeName() != "dict-set" || len(c.args) < 3 || len(c.args)%2 == 0 || len(c.args) > 2*record.MostKeys {
		return nil
	}
	fields := make([]record.Field, len(c.args)/2)
	for i := range fields {
		key, isConstant := c.args[1+2*i].(*constant)
		if !isConstant || !isFieldName(key.value) {
			return nil
		}
		fields[i].Key = word.Word(key.value)
	}
	return fields
}

//go:noinline
func updating(s *callSite, fields []record.Field) code {
	return func(m *Machine) value {
		b := asPrimitive(m.globals[s.global])
		if b == nil || !b.setsKeys || m.hook != nil || len(s.args) > b.coreMax && m.env.library.core {
			return s.slowPath(m)
		}
		m.stack[m.fp+s.offset-1] = b.value()
		d := s.args[0](m)
		base := m.fp + s.offset
		m.stack[base] = d
		for i := range fields {
			m.stack[base+1+2*i] = value(fields[i].Key)
			v := s.args[2+2*i](m)
			m.stack[base+2+2*i] = v
		}
		if changed := m.updated(word.Word(d), fields, m.stack[base+1:], b.cost); changed != nil {
			m.stack[base] = lisp.Nil()
			return value(word.Slice(word.Record, changed))
		}
		return m.callBuiltin(s.at, b, base, len(s.args))
	}
}

// updated returns nil unless d is a record that has all the fields, and the quanta cover a copy.
func (m *Machine) updated(d word.Word, fields []record.Field, keysAndValues []value, cost int) []word.Word {
	if !d.Is(word.Record) {
		return nil
	}
	old := word.AsSlice[word.Word](d)
	steps, bytes := cost+len(fields), valueBytes*len(old)
	if m.fuel < steps || m.allowance < bytes {
		return nil
	}
	var slots [record.MostKeys]uint8
	for i := range fields {
		slot := fields[i].Guess(d)
		if slot < 0 {
			if slot = fields[i].Find(d); slot < 0 {
				return nil
			}
		}
		slots[i] = uint8(slot)
	}
	m.fuel, m.allowance = m.fuel-steps, m.allowance-bytes
	changed := make([]word.Word, len(old))
	copy(changed, old)
	for i := range fields {
		changed[1+slots[i]] = word.Word(keysAndValues[1+2*i])
	}
	return changed
}
