package gate

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// proofVersion is the latest. A proof has the lowest that describes it, so that older gates can read it too.
const proofVersion = 2

// A Proof is a run of the target under a challenge. Its String is what a candidate sends.
type Proof struct {
	challenge   string
	failure     *Traceback
	wholeFrames string // the digest of the traceback, if failure has only its innermost frames
	witness     []byte
	environment environment
}

// environment is reported by the candidate and is not verified.
type environment struct{ system, architecture, runtime, raised string }

// longestProof leaves room for some prose in a comment on GitHub, which has 65,536 characters.
const longestProof = 60_000

func (p *Proof) String() string {
	whole := p.write()
	if len(whole) <= longestProof || p.failure == nil || p.wholeFrames != "" {
		return whole
	}
	const room = 2000
	abridged, frames, kept := *p, p.failure.Frames, 0
	for size := 0; kept < len(frames); kept++ {
		if size += len(writeFrame(frames[kept])); size > room {
			break
		}
	}
	abridged.failure = &Traceback{Type: p.failure.Type, Message: p.failure.Message, Frames: frames[:kept]}
	abridged.wholeFrames = tracebackDigest(frames)
	return abridged.write()
}

func (p *Proof) write() string {
	outcome, frames := string(Success), []lisp.Frame(nil)
	if f := p.failure; f != nil {
		outcome, frames = fmt.Sprintf("%s %s %s", Failure, quote(f.Type), quote(ownWords(f))), f.Frames
	}
	version, e, wholeFrames, raised := 1, p.environment, "", ""
	if p.wholeFrames != "" {
		version, wholeFrames = proofVersion, "\n  (whole-traceback "+quote(p.wholeFrames)+")"
	}
	if e.raised != "" {
		version, raised = proofVersion, " (raised "+quote(e.raised)+")"
	}
	return fmt.Sprintf(`(proof
  (version %d)
  (challenge %s)
  (outcome %s)
  (traceback
    %s)%s
  (witness "%x")
  (environment (system %s) (architecture %s) (runtime %s)%s))`,
		version, quote(p.challenge), outcome, writeFrames(frames, "\n     "), wholeFrames, p.witness,
		quote(e.system), quote(e.architecture), quote(e.runtime), raised)
}

// quote writes a string on one line of ASCII, which no forum or terminal changes.
func quote(s string) string {
	out := []byte{'"'}
	for _, unit := range utf16.Encode([]rune(s)) {
		switch {
		case unit == '"' || unit == '\\':
			out = append(out, '\\', byte(unit))
		case unit == '\n':
			out = append(out, `\n`...)
		case unit < ' ' || unit > '~' || unit == '`':
			out = fmt.Appendf(out, `\u%04x`, unit)
		default:
			out = append(out, byte(unit))
		}
	}
	return string(append(out, '"'))
}

var plainName = text.Pattern(`^[A-Za-z_<*][\w<>*/!?=+-]*$`)

// writeFrames writes a traceback as the reader reads it. Keys hold a digest of this text.
func writeFrames(frames []lisp.Frame, separator string) string {
	written := make([]string, len(frames))
	known := map[lisp.Frame]string{} // a deep recursion has the same few, many times over
	for i, f := range frames {
		if written[i] = known[f]; written[i] == "" {
			written[i] = writeFrame(f)
			known[f] = written[i]
		}
	}
	return "(" + strings.Join(written, separator) + ")"
}

func writeFrame(f lisp.Frame) string {
	name := f.Function
	if slices.Contains([]string{"nil", "nan", "inf", "infinity"}, strings.ToLower(name)) || !plainName().MatchString(name) {
		name = quote(name)
	}
	return fmt.Sprintf("(%s %s %d %d)", name, quote(f.File), f.Line, f.Column)
}

var proofStart = text.Pattern(`\(proof[\s\pZ]+\(version\b`)

// findProof returns nil if the text holds nothing that starts like a proof.
func findProof(pasted string) (*Proof, error) {
	if !strings.Contains(pasted, "(proof") {
		return nil, nil
	}
	// The last counts, since a reply quotes other people's above its own.
	// Prose may mention one, and so may a proof's own message.
	const mostTries = 8
	lines, tries := paste.Clean(pasted, "(proof\n"), 0
	for i := len(lines) - 1; i >= 0 && tries < mostTries; i-- {
		for line := lines[i]; tries < mostTries && strings.Contains(line, "(proof"); tries++ {
			column := strings.LastIndex(line, "(proof")
			start := paste.From(lines[i:min(i+3, len(lines))], column)
			if at := proofStart().FindStringIndex(start[:min(len(start), 64)]); at == nil || at[0] > 0 {
				line = line[:column]
				continue
			}
			// A proof is ASCII, so any curly quote in it was a straight one.
			form, err := firstForm(paste.StraightQuotes(paste.From(lines[i:], column)), "proof")
			if err != nil {
				return nil, err
			}
			return proofOf(form)
		}
	}
	return nil, nil
}

// firstForm reads the proof or keyholder that the text starts with, whatever prose follows.
func firstForm(pasted, what string) (lisp.Value, error) {
	const depthOfFrames = 4
	form, err := paste.Form(pasted, depthOfFrames)
	if err != nil {
		return lisp.Nil(), Refuse(Malformed, "the %s is cut off or damaged (%v); send it whole", what, err)
	}
	return form, nil
}

// field returns the values of (name value...) among the first few items of a list.
func field(list lisp.Value, name string) lisp.Value {
	const mostFields = 8
	for range mostFields {
		if list.Car().Car().IsSymbol(name) {
			return list.Car().Cdr()
		}
		list = list.Cdr()
	}
	return lisp.Nil()
}

func proofOf(form lisp.Value) (*Proof, error) {
	damaged := func(part string) error {
		return Refuse(Malformed, "the proof's %s is missing or damaged; send it as `lispy prove` printed it", part)
	}
	if version, ok := field(form, "version").Car().Int(); !ok {
		return nil, damaged("version")
	} else if version < 1 || version > proofVersion {
		return nil, Refuse(Malformed, "the proof has version %d, and this gate reads up to version %d; use the same lispy as the gate", version, proofVersion)
	}
	for _, name := range []string{"version", "challenge", "traceback", "witness"} {
		if field(form, name).Len() != 1 {
			return nil, damaged(name)
		}
	}
	// Mail and terminals break long lines.
	joined := func(name string) string { return strings.Join(strings.Fields(field(form, name).Car().Text()), "") }
	e := field(form, "environment")
	reported := func(name string) string { return field(e, name).Car().Text() }
	p := &Proof{challenge: joined("challenge"), wholeFrames: joined("whole-traceback"), environment: environment{
		system: reported("system"), architecture: reported("architecture"), runtime: reported("runtime"), raised: reported("raised"),
	}}
	frames, err := lisp.Frames(lisp.Unmetered{}, field(form, "traceback").Car())
	if err != nil {
		return nil, damaged("traceback (" + err.Error() + ")")
	}
	if p.witness, err = hex.DecodeString(joined("witness")); err != nil || len(p.witness) == 0 || hex.EncodeToString(p.witness) != joined("witness") {
		return nil, damaged("witness")
	}
	outcome := field(form, "outcome")
	kind, message := outcome.Cdr().Car(), outcome.Cdr().Cdr().Car()
	switch {
	case form.Len() != 7+min(len(p.wholeFrames), 1) || e.Len() != 3+field(e, "raised").Len():
		return nil, damaged("environment")
	case outcome.Len() == 1 && outcome.Car().IsSymbol(string(Success)) && len(frames) == 0 && p.wholeFrames == "":
	case outcome.Len() == 3 && outcome.Car().IsSymbol(string(Failure)) && kind.Kind() == lisp.KindString && message.Kind() == lisp.KindString:
		p.failure = &Traceback{Type: kind.Text(), Message: message.Text(), Frames: frames}
	default:
		return nil, damaged("outcome")
	}
	return p, nil
}
