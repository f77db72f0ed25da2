package evidence_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/lisp"
)

var (
	inner = lisp.Frame{Function: "inner", File: "a.lisp", Line: 1}
	outer = lisp.Frame{Function: "outer", File: "a.lisp", Line: 2}
	wrong = lisp.Frame{Function: "wrong", File: "a.lisp", Line: 3}
)

func refusalOf(t *testing.T, err error, code evidence.Code) *evidence.Refusal {
	t.Helper()
	refusal, ok := errors.AsType[*evidence.Refusal](err)
	if !ok || refusal.Code != code {
		t.Fatalf("got %v, want a refusal as %s", err, code)
	}
	return refusal
}

func TestEvidenceIsReadHoweverItWasSaved(t *testing.T) {
	for data, want := range map[string]string{
		"\ufeffa\r\nb": "a\nb", "\xff\xfea\x00": "a", "\xfe\xff\x00a": "a", "caf\xe9": "caf" + evidence.Garbled,
	} {
		if got, err := evidence.Read([]byte(data)); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", data, got, err, want)
		}
	}
}

func TestEvidenceThatIsTooLargeOrNotTextIsRefusedWithItsStart(t *testing.T) {
	for data, want := range map[string]string{
		"a\x00b": "not text", strings.Repeat("a", evidence.MaxSize+1): "over 4 MiB",
	} {
		start, err := evidence.Read([]byte(data))
		message := refusalOf(t, err, evidence.Malformed).Message
		if !strings.Contains(message, want) || start != data[:min(len(data), 4096)] {
			t.Errorf("got %q with %d bytes, want %q", message, len(start), want)
		}
	}
}

func TestARefusalIsOneShortLineThatIsSafeToShow(t *testing.T) {
	message := evidence.Refuse(evidence.Malformed, "bad: %s", "\x1b[2J\n\r"+strings.Repeat("é", 5000)).Message
	if strings.ContainsAny(message, "\x1b\n\r") || len(message) > 2100 || !utf8.ValidString(message) ||
		!strings.HasPrefix(message, `bad: \u001b[2J`) {
		t.Errorf("got %d bytes: %.40q", len(message), message)
	}
}

func TestARefusalWrapsItsCauseOrItsRemedy(t *testing.T) {
	for cause, err := range map[error]error{
		io.EOF:      evidence.Refuse(evidence.Malformed, "cut at %w", io.EOF),
		remedy.Root: evidence.RefuseFor(remedy.Root, evidence.Malformed, "cut at %s", "EOF"),
	} {
		if !errors.Is(err, cause) || err.Error() != "malformed: cut at EOF" {
			t.Errorf("got %v, which should wrap %v", err, cause)
		}
	}
}

func TestAMismatchSaysWhereFramesPartAndKeepsTheTrueOneSecret(t *testing.T) {
	truth := []lisp.Frame{inner, outer}
	if err := evidence.MatchFrames(truth, slices.Clone(truth)); err != nil {
		t.Errorf("the true frames gave %v", err)
	}
	for _, c := range []struct {
		claimed []lisp.Frame
		says    string
		atFault int
	}{
		{[]lisp.Frame{inner, wrong}, "frame 2 (wrong at a.lisp:3)", 1},
		{[]lisp.Frame{inner, outer, wrong}, "frame 3 (wrong at a.lisp:3)", 2},
		{[]lisp.Frame{inner}, "more frames than these 1", -1},
	} {
		refusal := refusalOf(t, evidence.MatchFrames(truth, c.claimed), evidence.SignatureMismatch)
		_, atFault := refusal.Frames()
		if atFault != c.atFault || !strings.Contains(refusal.Message, c.says) ||
			strings.Contains(refusal.Message, "outer") {
			t.Errorf("got %q at %d, want %q at %d", refusal.Message, atFault, c.says, c.atFault)
		}
	}
}

func TestAnImpossibleFrameIsTracedToItsFailureInAChain(t *testing.T) {
	last := &evidence.Traceback{Frames: []lisp.Frame{inner, outer}}
	cause := &evidence.Traceback{Frames: []lisp.Frame{inner, wrong}}
	claimed := evidence.Link([]*evidence.Traceback{last, cause})
	if got := evidence.Chain(claimed); !slices.Equal(got, []*evidence.Traceback{last, cause}) {
		t.Fatalf("the chain is %v", got)
	}
	err := evidence.WithFrames(evidence.Impossible(1, wrong, "no such function"), claimed)
	frames, atFault := refusalOf(t, err, evidence.Inconsistent).Frames()
	if !slices.Equal(frames, cause.Frames) || atFault != 1 {
		t.Errorf("got frame %d of %v, want frame 1 of %v", atFault, frames, cause.Frames)
	}
}
