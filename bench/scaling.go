package main

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/lispy/lispy"
)

const growth = 10

// A scalingCase is work that can be made in any size.
type scalingCase struct {
	name string
	size int
	// generate returns a program that prints n, and the state that it reads.
	generate func(n int) (source string, state fstest.MapFS)
}

func (c scalingCase) String() string { return c.name }

var scalingCases = []scalingCase{
	{"source", 1_000, manyDefinitions},
	{"json-state", 10_000, manyRecords},
	{"dict-set", 20_000, sized(`
		(define (fill i d) (if (= i n) d (fill (+ i 1) (dict-set d (number->string i) i))))
		(println (length (keys (fill 0 (make-dict)))))`)},
	{"cons-reverse", 200_000, sized(`
		(define (build i xs) (if (= i n) (reverse xs) (build (+ i 1) (cons i xs))))
		(println (length (build 0 '())))`)},
	{"string-ref", 20_000, sized(`
		(define text (string-repeat "é" n))
		(define (walk i found)
		  (if (= i n) found (walk (+ i 1) (if (equal? (string-ref text i) "é") (+ found 1) found))))
		(println (walk 0 0))`)},
}

// sized returns a generator that defines n before the body.
func sized(body string) func(int) (string, fstest.MapFS) {
	return func(n int) (string, fstest.MapFS) { return fmt.Sprintf("(define n %d)%s", n, body), nil }
}

// manyDefinitions calls each procedure, so that none can be left uncompiled.
func manyDefinitions(n int) (string, fstest.MapFS) {
	var source strings.Builder
	source.WriteString("(define total 0)\n")
	for i := range n {
		fmt.Fprintf(&source, "(define (step-%05d x) (if (< x 0) (list x) (+ x 1)))\n(set! total (step-%05d total))\n", i, i)
	}
	source.WriteString("(println total)\n")
	return source.String(), nil
}

func manyRecords(n int) (string, fstest.MapFS) {
	records := make([]string, n)
	for i := range records {
		records[i] = fmt.Sprintf(`"agent-%06d": {"name": "Agent %06d", "karma": %d, "active": true, "channels": ["general", "code"]}`, i, i, i%100)
	}
	state := fstest.MapFS{"agents.json": {Data: []byte(`{"agents": {` + strings.Join(records, ",\n") + "}}")}}
	return `(println (length (keys (get (rb-state "agents.json") "agents"))))`, state
}

// at generates the case beforehand, so that only lispy's work is timed.
func (c scalingCase) at(ctx context.Context, n int) entrant {
	source, state := c.generate(n)
	return entrant{fmt.Sprintf("%s at size %d", c.name, n), func() error {
		printed, err := runLispyWith(ctx, lispy.New(lispy.WithState(state)), c.name+lispyExtension, source)
		if err == nil && strings.TrimSpace(printed) != strconv.Itoa(n) {
			return fmt.Errorf("printed %q, and not its size", printed)
		}
		return err
	}}
}

// measureCompiling times Compile alone, and then with the first run, which compiles each procedure that it calls.
func measureCompiling(ctx context.Context, w io.Writer, o options) error {
	work := scalingCases[0]
	source, _ := work.generate(work.size)
	entrants := []entrant{{"Compile", func() error {
		_, err := lispy.New().Compile("source.lisp", source)
		return err
	}}, {"Compile and the first run", work.at(ctx, work.size).work}}
	costs, err := race(o.runs, entrants)
	if err != nil {
		return err
	}
	printHeader(w, fmt.Sprintf("%d KB of procedures", len(source)/1000), "ms", "MB")
	for _, e := range entrants {
		printRow(w, e.name, milliseconds(costs[e.name].seconds), megabytes(costs[e.name].bytes))
	}
	return nil
}

func measureScaling(ctx context.Context, w io.Writer, o options) error {
	cases, err := choose(scalingCases, o.only)
	if err != nil {
		return err
	}
	printHeader(w, "case", "n", "ms at n", fmt.Sprintf("ms at %dn", growth), "time ratio", "MB at n", fmt.Sprintf("MB at %dn", growth), "memory ratio")
	for _, c := range cases {
		smallRun, largeRun := c.at(ctx, c.size), c.at(ctx, growth*c.size)
		costs, err := race(o.runs, []entrant{smallRun, largeRun})
		if err != nil {
			return err
		}
		small, large := costs[smallRun.name], costs[largeRun.name]
		printRow(w, c.name, strconv.Itoa(c.size),
			milliseconds(small.seconds), milliseconds(large.seconds), ratio(large.seconds/small.seconds),
			megabytes(small.bytes), megabytes(large.bytes), ratio(large.bytes/small.bytes))
	}
	return nil
}
