package host_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"reflect"
	"testing"
	"time"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
)

type (
	litres      struct{ n int }
	connection  struct{ port int }
	deniedError struct{ Who string }
	left        struct{ Both, Tagged, Deep int }
	right       struct {
		Both  int
		Other int `json:"Tagged"`
	}
	tagged struct {
		left
		right
		Deep  int
		ID    int64     `json:"id,string"`
		Name  string    `json:",string"`
		None  [0]int    `json:",omitempty"`
		Never time.Time `json:",omitzero"`
		Level litres
		ByID  map[int]bool
	}
)

func (l litres) MarshalJSON() ([]byte, error)     { return json.Marshal(l.n) }
func (l *litres) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &l.n) }
func (d *deniedError) Error() string              { return d.Who + " is no member" }

func TestValuesArriveWhole(t *testing.T) {
	for shown, v := range map[string]any{
		"(137 80 254)": []byte{0x89, 0x50, 0xfe}, "40": litres{40}, `"2/7"`: big.NewRat(2, 7), `("1/3")`: []big.Rat{*big.NewRat(1, 3)},
		`(dict ("Err" . "dry"))`: struct{ Err error }{errors.New("dry")}, `(dict ("On" . ()))`: struct{ On func() }{},
		"#<handle *host_test.connection>": &connection{80}, "#<handle host_test.connection>": connection{80}, "#<handle chan int>": make(chan int), "4": slog.LevelWarn,
	} {
		back := reflect.New(reflect.TypeOf(v))
		if err := WantValue(t, lispy.New(), "x", lispy.Inputs{"x": v}, shown).Value.Decode(back.Interface()); err != nil || !reflect.DeepEqual(back.Elem().Interface(), v) {
			t.Errorf("%#v came back as %#v, %v", v, back.Elem(), err)
		}
	}
	_, err := Run(t, lispy.New(), "x", lispy.Inputs{"x": []string{"caf\xe9"}})
	WantFailure(t, err, lisp.InvalidData, "x[0]: the string")
}

func TestAHandleIsTheSamePointer(t *testing.T) {
	mine, data := &connection{80}, &struct{ Secret int }{1}
	in := lispy.New(lispy.WithFunc("mine?", func(c *connection) bool { return c == mine }), lispy.WithFunc("data?", func(v any) bool { return v == data }))
	WantValue(t, in, "(list (mine? (car (list c))) (data? d) (dict? d))", lispy.Inputs{"c": mine, "d": lispy.Opaque(data)}, "(#t #t #f)")
	_, err := Run(t, in, "(mine? (dict))", nil)
	WantFailure(t, err, lisp.Evaluation, "expected the handle of a host_test.connection")
}

func TestACustomErrorFails(t *testing.T) {
	in := lispy.New(lispy.WithFunc("admit", func(who string) (int, *deniedError) {
		return 1, map[string]*deniedError{"eve": {who}}[who]
	}))
	WantValue(t, in, `(admit "ada")`, nil, "1")
	if _, err := Run(t, in, `(admit "eve")`, nil); !errors.As(err, new(*deniedError)) {
		t.Errorf("got %v", err)
	}
}

func TestTagsAreThoseOfEncodingJSON(t *testing.T) {
	v := tagged{left: left{1, 2, 3}, right: right{4, 5}, Deep: 6, ID: 77, Name: "a", Never: time.Time{}.Local(), Level: litres{9}, ByID: map[int]bool{1: true}}
	want := string(Must(json.Marshal(v)))
	if got := string(Must(Must(Run(t, lispy.New(), "x", lispy.Inputs{"x": v})).Value.MarshalJSON())); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, text := range []string{want, `{"ID": "5", "deep": 2}`} {
		var ours, theirs tagged
		parsed := Must(Run(t, lispy.New(), "x", lispy.Inputs{"x": json.RawMessage(text)})).Value
		if err := errors.Join(parsed.DecodeStrict(&ours), json.Unmarshal([]byte(text), &theirs)); err != nil || fmt.Sprint(ours) != fmt.Sprint(theirs) {
			t.Errorf("%s gave %v, %v; want %v", text, ours, err, theirs)
		}
	}
}

func TestUnknownKeysCanBeRefused(t *testing.T) {
	const source = `(name (dict "Who" "ada" "Woh" 1))`
	name := lispy.WithFunc("name", func(d deniedError) string { return d.Who })
	WantValue(t, lispy.New(name), source, nil, `"ada"`)
	_, err := Run(t, lispy.New(name, lispy.WithStrictKeys()), source, nil)
	WantFailure(t, err, lisp.Evaluation, `unknown key "Woh"; the keys are Who`)
}

func TestEmbeddedFieldsLoseNothing(t *testing.T) {
	type named struct {
		left `json:"in"`
	}
	type stamped struct {
		time.Time
		Name string
	}
	type holder struct {
		lispy.Value
		N int
	}
	in := lispy.New(lispy.WithFunc("same", func(n named) named { return n }), lispy.WithFunc("name", func(s stamped) string { return s.Name }))
	WantValue(t, in, `(list (get (get (same n) "in") "Deep") (name (dict "Name" "a")) (get h "N"))`, lispy.Inputs{"n": named{left{Deep: 1}}, "h": holder{N: 2}}, `(1 "a" 2)`)
}
