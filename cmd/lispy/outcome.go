package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/report"
	"github.com/lispy/lispy/internal/service"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

const (
	exitDone   = 0
	exitFailed = 1 // the program failed, or evidence or a key was refused
	exitUsage  = 2 // wrong usage, or an input that cannot be opened
)

// exitStatus is the error of a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// result prints what a command found, for a person or as JSON.
func (a *app) result(forPeople string, response any) error {
	if a.JSON {
		return report.WriteJSON(a.Out, response)
	}
	_, err := fmt.Fprintln(a.Out, text.Safe(strings.TrimSuffix(forPeople, "\n")))
	return err
}

type failure struct {
	OK      bool          `json:"ok"`
	Refusal *gate.Refusal `json:"refusal,omitempty"`
	Error   *errorReport  `json:"error,omitempty"`
}

type errorReport struct {
	Category  string        `json:"category"`
	Message   string        `json:"message"`
	Traceback []lispy.Frame `json:"traceback"`
}

// conclude shows a command's error, and returns the exit status.
func (a *app) conclude(err error) int {
	if err == nil {
		return exitDone
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		advised := &gate.Refusal{Code: refusal.Code, Message: refusal.Message + advise(refusal)}
		a.complain("refused: "+advised.Error(), failure{Refusal: advised})
		return exitFailed
	}
	message := err.Error() + advise(err)
	if wrong, ok := errors.AsType[*service.SettingError](err); ok {
		message = "--" + wrong.Setting + ": " + message
	}
	category, status := classify(err)
	a.complain("lispy: "+message, failure{Error: &errorReport{Category: category, Message: message, Traceback: []lispy.Frame{}}})
	return status
}

func classify(err error) (category string, status int) {
	if c, ok := errors.AsType[*lispy.Condition](err); ok {
		return string(c.Category()), exitFailed
	}
	switch _, isTargets := errors.AsType[*gate.TargetError](err); {
	case isTargets:
		return "target", exitUsage
	case errors.Is(err, gate.ErrBusy):
		return "busy", exitUsage
	case errors.Is(err, service.ErrUnknownName):
		return string(lisp.Evaluation), exitFailed
	case errors.Is(err, context.Canceled):
		return string(lisp.Cancelled), exitFailed
	}
	return "usage", exitUsage
}

func (a *app) complain(forPeople string, response failure) {
	if a.JSON {
		_ = report.WriteJSON(a.Out, response) // a failed write shows again at the flush
		return
	}
	a.Note(forPeople)
}
