// Package remedy lets an error say which setting would mend it, without knowing
// what a front end calls that setting. Limits and grants have public errors of their own.
package remedy

import "fmt"

// A Setting is something that whoever runs lispy can change. Find one with errors.As.
type Setting string

// The settings.
const (
	Accept      Setting = "accept"
	AllowPython Setting = "allow-python"
	Exclude     Setting = "exclude"
	Folders     Setting = "folders" // that were granted
	Gate        Setting = "gate"
	ID          Setting = "id"
	Include     Setting = "include"
	NoSandbox   Setting = "no-sandbox"
	Package     Setting = "package"
	Revocations Setting = "revocations"
	MaxTarget   Setting = "max-target"
	Module      Setting = "module"
	Patience    Setting = "patience"
	Profile     Setting = "profile"
	Python      Setting = "python"
	Rappterbook Setting = "rappterbook" // the profile
	Require     Setting = "require"
	Root        Setting = "root"
	StateDir    Setting = "state-dir"
	Target      Setting = "target"
	TokenFile   Setting = "token-file"
	WholeFrames Setting = "whole-frames" // a traceback with none left out
)

func (s Setting) Error() string { return "the setting " + string(s) }

// Valued is a setting with the value that would mend an error.
type Valued struct {
	Setting
	Value string
}

func (v Valued) Unwrap() error { return v.Setting }

// Errorf is fmt.Errorf for an error that also wraps a hint: a Setting, or the error for a limit or a grant.
// The hint adds nothing to the message.
func Errorf(hint error, format string, args ...any) error {
	return &hinted{error: fmt.Errorf(format, args...), hint: hint}
}

type hinted struct {
	error
	hint error
}

func (h *hinted) Unwrap() []error { return []error{h.hint, h.error} }

// ForWholeFrames is the advice for WholeFrames, which the command and a served gate both give.
const ForWholeFrames = "; run with --json, and send that"
