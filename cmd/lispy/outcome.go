package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/client"
	"github.com/lispy/lispy/internal/show"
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
		return show.WriteJSON(a.Out, response)
	}
	_, err := fmt.Fprintln(a.Out, text.Safe(strings.TrimSuffix(forPeople, "\n")))
	return err
}

// resultUnless prints a result if there is no error.
func (a *app) resultUnless(err error, forPeople string, response any) error {
	if err != nil {
		return err
	}
	return a.result(forPeople, response)
}

// verdict ends a command that has shown people its findings, and went on past files that it could not open.
func (a *app) verdict(response any, isOK bool, unopened error) error {
	if a.JSON && unopened == nil {
		unopened = show.WriteJSON(a.Out, response)
	}
	if unopened == nil && !isOK {
		return exitStatus(exitFailed)
	}
	return unopened
}

// conclude shows a command's error, and returns the exit status.
func (a *app) conclude(err error) int {
	if err == nil {
		return exitDone
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	failure, status := failureOf(err)
	switch {
	case a.JSON:
		_ = show.WriteJSON(a.Out, failure) // a failed write shows again at the flush
	case failure.Refusal != nil:
		a.Note("refused: " + failure.Refusal.Error())
	default:
		a.Note("lispy: " + failure.Error.Message)
	}
	return status
}

func failureOf(err error) (_ api.Failure, status int) {
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		return api.Failure{Refusal: &gate.Refusal{Code: refusal.Code, Message: show.Advised(refusal.Message, refusal, advise)}}, exitFailed
	}
	message := show.Advised(err.Error(), err, advise)
	if wrong, ok := errors.AsType[*service.SettingError](err); ok {
		message = "--" + wrong.Setting + ": " + message
	}
	category, status := classify(err)
	return api.Failed(category, message), status
}

func classify(err error) (category string, status int) {
	if c, ok := errors.AsType[*lispy.Condition](err); ok {
		return string(c.Category()), exitFailed
	}
	if answer, ok := errors.AsType[*client.Error](err); ok {
		return answer.Category, exitUsage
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
