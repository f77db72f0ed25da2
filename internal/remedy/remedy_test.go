package remedy_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/lispy/lispy/internal/remedy"
)

func TestAHintIsFoundButAddsNothingToTheMessage(t *testing.T) {
	err := fmt.Errorf("load: %w", remedy.Errorf(remedy.Root, "%s: %w", "a.lisp", fs.ErrNotExist))
	if want := "load: a.lisp: file does not exist"; err.Error() != want || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %q, want %q and its cause", err, want)
	}
	if setting, _ := errors.AsType[remedy.Setting](err); setting != remedy.Root {
		t.Errorf("got %v, want %v", setting, remedy.Root)
	}
}

func TestAHintWithAValueIsAlsoFoundAsItsSetting(t *testing.T) {
	hint := remedy.Valued{Setting: remedy.Profile, Value: "core"}
	err := remedy.Errorf(hint, "the wrong profile")
	valued, _ := errors.AsType[remedy.Valued](err)
	if setting, _ := errors.AsType[remedy.Setting](err); valued != hint || setting != remedy.Profile {
		t.Errorf("got %#v and %v", valued, setting)
	}
}

func TestTheOutermostHintIsFoundFirst(t *testing.T) {
	err := remedy.Errorf(remedy.Target, "outer: %w", remedy.Errorf(remedy.Root, "inner"))
	if setting, _ := errors.AsType[remedy.Setting](err); setting != remedy.Target {
		t.Errorf("got %v, want %v", setting, remedy.Target)
	}
}
