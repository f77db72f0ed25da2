// Governor runs a colony's script for a million ticks in one session, within 4 MiB.
// It saves the session as it goes, so it can be killed and started again.
//
//	go run ./examples/governor colony.snapshot
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"

	"github.com/lispy/lispy"
)

//go:embed governor.lisp
var proposal string

var interpreter = lispy.New(options...)

var options = []lispy.Option{
	lispy.WithLimits(lispy.Limits{Memory: 4 << 20, Steps: 100_000}),
	lispy.WithLibrary("colony", `(define capacity 1000)`),
	lispy.WithInputs(lispy.Input{Name: "ticks-done", Type: "int", Doc: "The ticks before the latest save."}),
	lispy.WithFuncs(lispy.Func{
		Name: "melt", Params: []string{"storm"}, Doc: "The litres of ice that melt in a storm of this strength.", Example: "(melt 4) => 7",
		Fn: func(storm int) int { return max(9-storm/2, 0) },
	}),
}

func main() {
	ticks := flag.Int("ticks", 1_000_000, "how many ticks the colony lasts")
	manifest := flag.Bool("manifest", false, "print what the host offers, for lispy check --host")
	var err error
	switch flag.Parse(); {
	case *manifest:
		out := json.NewEncoder(os.Stdout)
		out.SetIndent("", "  ")
		out.SetEscapeHTML(false)
		err = out.Encode(interpreter.Manifest())
	case flag.NArg() == 1:
		err = govern(context.Background(), flag.Arg(0), *ticks)
	default:
		err = errors.New("usage: governor [-ticks N] SNAPSHOT-FILE, or governor -manifest")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func govern(ctx context.Context, file string, ticks int) error {
	session, done, err := resume(ctx, file)
	if err != nil {
		return err
	}
	fmt.Println("starting at tick", done)
	for done < ticks {
		if _, err := session.CallWith(ctx, "tick", []any{done}, lispy.AllOrNothing()); err != nil {
			return err
		}
		if done++; done%max(ticks/10, 1) == 0 {
			if err := save(ctx, session, done, file); err != nil {
				return err
			}
			fmt.Println("saved at tick", done)
		}
	}
	result, err := session.Call(ctx, "report")
	if err == nil {
		fmt.Println(result.Value)
	}
	return err
}

// resume restores the saved session, or else accepts the proposal and starts one.
func resume(ctx context.Context, file string) (session *lispy.Session, done int, err error) {
	snapshot, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		session, err = start(ctx)
		return session, 0, err
	}
	if err == nil {
		session, err = interpreter.Restore(ctx, snapshot)
	}
	if err != nil {
		return nil, 0, err
	}
	saved, _ := session.Get("ticks-done")
	err = saved.Decode(&done)
	return session, done, err
}

func start(ctx context.Context) (*lispy.Session, error) {
	review, err := interpreter.CheckProposal(ctx, "governor.lisp", proposal, lispy.Requirements{Defines: map[string]int{"tick": 1, "report": 0}})
	if err != nil {
		return nil, err
	} else if !review.OK() {
		return nil, fmt.Errorf("the proposal is refused: %v", review.Findings)
	}
	program, err := interpreter.Compile("governor.lisp", proposal)
	if err != nil {
		return nil, err
	}
	result, err := program.Run(ctx, nil)
	return result.Session, err
}

// save renames a whole file into place, so that a kill leaves either the old snapshot or the new.
func save(ctx context.Context, session *lispy.Session, done int, file string) error {
	if err := session.Set("ticks-done", done); err != nil {
		return err
	}
	snapshot, err := session.Snapshot(ctx)
	if err != nil {
		return err
	}
	if err := os.WriteFile(file+".new", snapshot, 0o600); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}
