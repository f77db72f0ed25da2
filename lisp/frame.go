package lisp

import (
	"fmt"
	"math"
)

// Frame is one line of a traceback: where a function was when a failure arose.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"` // code points from 1; 0 is unknown
}

// Place returns file:line:column, without the column if that is unknown.
func (f Frame) Place() string {
	if f.Column == 0 {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
}

// Traceback returns frames as a program sees them: a list of (function file line column).
func Traceback(meter Meter, frames []Frame) Value {
	list := NewListBuilder(meter, len(frames))
	for _, f := range frames {
		meter.Spend(4+len(f.File)/bytesPerStep, 6*pairBytes)
		list.Add(List(Symbol(f.Function), String(f.File), Int(int64(f.Line)), Int(int64(f.Column))))
	}
	return list.List()
}

// Frames is the inverse of Traceback. Its error names the item that is no frame.
func Frames(meter Meter, traceback Value) ([]Frame, error) {
	if !traceback.IsList() {
		return nil, fmt.Errorf("expected a list of frames, got %s", Brief(traceback))
	}
	meter.Spend(traceback.Len(), 2*pairBytes*traceback.Len())
	frames := make([]Frame, 0, traceback.Len())
	for item := range traceback.Items() {
		frame, ok := frameOf(item)
		if !ok {
			return nil, fmt.Errorf("frame %d is not (function \"file\" line column): %s", len(frames)+1, Brief(item))
		}
		meter.Spend((len(frame.Function)+len(frame.File))/bytesPerStep, 0)
		frames = append(frames, frame)
	}
	return frames, nil
}

func frameOf(v Value) (Frame, bool) {
	function, file := v.Car(), v.Cdr().Car()
	line, lineOK := v.Cdr().Cdr().Car().Int()
	column, columnOK := v.Cdr().Cdr().Cdr().Car().Int()
	named := function.Kind() == KindSymbol || function.Kind() == KindString
	ok := v.Len() == 4 && named && file.Kind() == KindString && lineOK && columnOK &&
		min(line, column) >= 0 && max(line, column) <= math.MaxInt32
	return Frame{function.Name() + function.Text(), file.Text(), int(line), int(column)}, ok
}

// A Local is one of a frame's variables.
type Local struct {
	Name  string
	Value Value
}
