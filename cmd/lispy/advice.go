package main

import (
	"errors"
	"strings"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// The library's errors say which limit, grant or setting they are about. Only this file knows the flags that mend them.

func limitAdvice(limit lisp.Limit) string {
	switch limit {
	case lisp.LimitTime:
		return "; raise it with --timeout"
	case lisp.LimitSessionMemory:
		return "; raise it with --max-memory"
	case lisp.LimitFuncCalls:
		return ""
	case lisp.LimitReaderDepth:
		return "; raise the limit with --max-reader-depth"
	default:
		return "; raise it with --max-" + strings.ReplaceAll(string(limit), " ", "-")
	}
}

func grantAdvice(grant lisp.Grant) string {
	return map[lisp.Grant]string{
		lisp.GrantSources: "; grant a folder with --root",
		lisp.GrantState:   "; grant a folder with --state-dir",
		lisp.GrantTrusted: "; grant them with --trusted",
		lisp.GrantPython:  "; grant it with --allow-python",
		lisp.GrantGate:    "; grant one with --gate",
	}[grant]
}

func settingAdvice(setting remedy.Setting) string {
	switch setting {
	case remedy.Accept:
		return ", with --accept success, --accept failure or --accept any"
	case remedy.Folders:
		return " (--root, --state-dir)"
	case remedy.Profile:
		return ", so run without --profile core"
	case remedy.Rappterbook:
		return ", so run with --profile rappterbook"
	case remedy.Require:
		return " with --require traceback"
	case remedy.Revocations:
		return " with --revocations FILE, or accept that with --without-revocations"
	case remedy.Target:
		return " with --target FILE, or use --gate DIR"
	case remedy.WholeFrames:
		return remedy.ForWholeFrames
	default:
		return " with --" + string(setting)
	}
}

// advise returns what to append to an error's message so that it names the flag.
func advise(err error) string {
	if limit, ok := errors.AsType[*lisp.LimitError](err); ok {
		return limitAdvice(limit.Limit)
	}
	if grant, ok := errors.AsType[*lisp.GrantError](err); ok {
		return grantAdvice(grant.Grant)
	}
	if valued, ok := errors.AsType[remedy.Valued](err); ok {
		return settingAdvice(valued.Setting) + " " + text.ShellWord(valued.Value)
	}
	if setting, ok := errors.AsType[remedy.Setting](err); ok {
		return settingAdvice(setting)
	}
	if _, ok := errors.AsType[*gate.TargetError](err); ok {
		return ": lispy gate retarget"
	}
	if errors.Is(err, service.ErrIsPython) {
		return " by lispy --allow-python -e"
	}
	return ""
}

func describeWarning(w gate.Warning) string {
	switch {
	case w.Setting == "":
		return w.Message
	case w.Value == "":
		return w.Message + settingAdvice(remedy.Setting(w.Setting))
	}
	return w.Message + ", as with --" + w.Setting + " " + text.ShellWord(w.Value)
}
