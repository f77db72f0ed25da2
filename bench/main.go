// Bench measures lispy beside other embeddable interpreters, and prints Markdown.
// It is a module of its own, so that users of lispy never download those peers.
//
//	go run . [FOLDER]           each program on each engine
//	go run . -witness [FOLDER]  each program with and without the gate's witness
//	go run . -rule              a fresh run of a small compiled rule
//	go run . -compiling         reading and compiling many procedures
//	go run . -startup           the command beside an empty Go program
//	go run . -scaling           time and memory at ten times the size
//
// A folder holds NAME.lisp, which prints one number, and any of NAME.lua, .js,
// .star and .tengo, which pass the same number to emit. Without a folder, the
// programs are the module's own. See -h for the other flags.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"strings"
)

const usage = `Usage: go run . [flags] [FOLDER]

Times each program on each engine, checks that the answers agree, and prints a table.
FOLDER holds NAME.lisp, which prints one number, and any of NAME.lua, .js, .star and
.tengo, which pass it to emit. The default is the module's own programs.

`

// options are what the flags say; each measurement uses those that apply to it.
type options struct {
	runs    int
	only    []string
	engines []string
	folder  string
}

// A measurement writes one report.
type measurement func(ctx context.Context, w io.Writer, o options) error

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var o options
	flag.IntVar(&o.runs, "runs", 5, "take the best of `N` runs")
	flag.Func("only", "measure only these programs or scaling cases (`NAME,...`)", splitInto(&o.only))
	flag.Func("engines", "run only these engines (`NAME,...`): "+strings.Join(namesOf(engines), ", "), splitInto(&o.engines))
	profile := flag.String("cpuprofile", "", "write a CPU profile to `FILE`; add -engines lispy to leave the peers out")
	var chosen []measurement
	offer := func(name, help string, m measurement) {
		flag.BoolFunc(name, help, func(string) error { chosen = append(chosen, m); return nil })
	}
	offer("rule", "measure a fresh run of a small compiled rule", measureRule)
	offer("compiling", "measure reading and compiling many procedures", measureCompiling)
	offer("startup", "measure the command's start beside an empty Go program's", measureStartup)
	offer("witness", "measure each .lisp program with and without the gate's witness", measureWitness)
	offer("scaling", "measure time and memory at ten times the size", measureScaling)
	flag.Usage = func() {
		fmt.Fprint(flag.CommandLine.Output(), usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	o.folder = flag.Arg(0)

	measure := comparePrograms
	switch {
	case flag.NArg() > 1:
		return errors.New("give one folder at most, after the flags")
	case o.runs < 1:
		return errors.New("-runs must be at least 1")
	case len(chosen) > 1:
		return errors.New("choose one of -rule, -compiling, -startup, -witness and -scaling")
	case len(chosen) == 1:
		measure = chosen[0]
	}
	return profiled(*profile, func() error { return measure(context.Background(), os.Stdout, o) })
}

func splitInto(names *[]string) func(string) error {
	return func(list string) error {
		*names = strings.Split(list, ",")
		return nil
	}
}

func profiled(path string, work func() error) (err error) {
	if path == "" {
		return work()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	return work()
}
