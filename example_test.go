package lispy_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/lisplang"
)

// Compile a proposal once, and run it for each post. Every run has fresh globals.
func Example() {
	karma := map[string]int{"ada": 120, "bo": 7}
	in := lispy.New(lispy.WithFunc("karma", func(member string) int { return karma[member] }))

	program, err := in.Compile("vote.lisp", `(if (> (karma (get post "author")) 100) "approve" "review")`)
	if err != nil {
		log.Fatal(err)
	}

	type post struct {
		Author string `json:"author"`
	}
	for _, p := range []post{{"ada"}, {"bo"}} {
		result, err := program.Run(context.Background(), lispy.Inputs{"post": p})
		if err != nil {
			log.Fatal(err)
		}
		var verdict string
		if err := result.Value.Decode(&verdict); err != nil {
			log.Fatal(err)
		}
		fmt.Println(p.Author, verdict)
	}
	// Output:
	// ada approve
	// bo review
}

// A failure is a Condition. Its traceback is data, and a gate exchanges it for a key, once.
func Example_key() {
	ctx := context.Background()
	program, _ := lispy.New().Compile("colony.lisp", "(define (share n) (/ 100 n))\n(share 0)")
	_, err := program.Run(ctx, nil)

	var failure *lispy.Condition
	if !errors.As(err, &failure) {
		log.Fatal("it ran clean")
	}
	fmt.Println(failure)
	fmt.Println(failure.Traceback())

	g, _ := gate.New(nil, gate.Policy{})
	holder, _ := g.Grant(ctx, "ada", failure)
	fmt.Println(holder.ID, "by", holder.Evidence)
	_, err = g.Grant(ctx, "eve", failure)
	fmt.Println(err)
	// Output:
	// colony.lisp:1:19: /: division by zero
	// [{share colony.lisp 1 19} {toplevel colony.lisp 2 1}]
	// ada by condition
	// expired: this condition has earned a key already; evaluate the program again
}

// A candidate elsewhere proves a run of the gate's target.
func Example_proof() {
	ctx := context.Background()
	checkout := gate.Checkout{Root: fstest.MapFS{"main.lisp": {Data: []byte(`(error "out of water")`)}}}
	target, _ := gate.Pin(lisplang.Language(), checkout, gate.Invocation{Entry: "main.lisp"})
	g, _ := gate.New(target, gate.Policy{})

	challenge, _ := g.Challenge(ctx, "ada")
	proof, _ := gate.Prove(ctx, []byte(challenge), checkout, lisplang.Language()) // on the candidate's machine
	holder, _ := g.Submit(ctx, "ada", []byte(proof.String()))
	fmt.Println(holder.ID, "by", holder.Evidence)

	_, err := g.Submit(ctx, "eve", []byte(proof.String()))
	fmt.Println(err)
	// Output:
	// ada by proof
	// wrong-candidate: the challenge is for "ada", not "eve"; ask for your own
}

// No program can catch a limit.
func ExampleWithLimits() {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Memory: 1 << 20}))
	program, _ := in.Compile("greedy.lisp", `(try (range 1000000000) (catch c "caught"))`)
	_, err := program.Run(context.Background(), nil)
	fmt.Println(err)
	// Output: greedy.lisp:1:6: memory limit of 1MiB exceeded; raise it with Limits.Memory
}

// A host function can take a procedure as a Go func, and pay for its own work.
func ExampleWithFunc() {
	countMembers := func(ctx context.Context, test func(name string) (bool, error)) (count int, err error) {
		members := []string{"ada", "bo", "cy"}
		if err := lispy.Charge(ctx, len(members), 0); err != nil {
			return 0, err
		}
		for _, name := range members {
			if passes, err := test(name); err != nil {
				return 0, err
			} else if passes {
				count++
			}
		}
		return count, nil
	}
	program, _ := lispy.New(lispy.WithFunc("count-members", countMembers)).
		Compile("short.lisp", `(println (count-members (lambda (name) (= (length name) 2))))`)
	_, _ = program.Run(context.Background(), nil, lispy.StreamTo(os.Stdout))
	// Output: 2
}

// A run's globals stay alive in its session, for the host to read and call.
func ExampleSession_Call() {
	ctx := context.Background()
	program, _ := lispy.New().Compile("agent.lisp", `
		(define greeted 0)
		(define (agent-run context kwargs)
		  (set! greeted (+ greeted 1))
		  (rb-comment (get context "discussion") (concat "Welcome, " (get kwargs "name"))))`)
	loaded, _ := program.Run(ctx, nil)

	result, _ := loaded.Session.Call(ctx, "agent-run", map[string]int{"discussion": 7}, map[string]string{"name": "bo"})
	payload, _ := result.Effects[0].Payload.MarshalJSON()
	greeted, _ := loaded.Session.Get("greeted")
	fmt.Println(result.Effects[0].Type, string(payload), greeted)
	// Output: rappterbook.comment.create {"discussion_number":7,"body":"Welcome, bo"} 1
}

// Check finds mistakes without running anything.
func ExampleInterpreter_Check() {
	findings, _ := lispy.New().Check(context.Background(), "rule.lisp", `(define (score) (lenght posts))`, "posts")
	fmt.Println(findings[0])
	// Output: rule.lisp:1:18: unbound variable: lenght; did you mean length?
}

// A session outlives its process, and a call that fails leaves no trace.
func ExampleSession_Snapshot() {
	ctx, in := context.Background(), lispy.New(lispy.WithLimits(lispy.Limits{SessionMemory: 1 << 20}))
	program, _ := in.Compile("tank.lisp", `
		(define litres 100)
		(define (draw n)
		  (set! litres (- litres n))
		  (if (< litres 0) (error "the tank is dry") litres))`)
	started, _ := program.Run(ctx, nil)
	_, err := started.Session.CallWith(ctx, "draw", []any{500}, lispy.AllOrNothing())
	fmt.Println(err)

	snapshot, _ := started.Session.Snapshot(ctx)
	restored, _ := in.Restore(ctx, snapshot)
	left, _ := restored.Call(ctx, "draw", 30)
	fmt.Println(left.Value, restored.OwnNames())
	// Output:
	// tank.lisp:5:22: the tank is dry
	// 70 [draw litres]
}

func ExampleInterpreter_CheckProposal() {
	in := lispy.New(lispy.WithFuncs(lispy.Func{
		Name: "vent", Params: []string{"room"}, Doc: "Opens a room to the outside.",
		Fn: func(ctx context.Context, room string) error { return lispy.Propose(ctx, "colony.vent", room) },
	}))
	required := lispy.Requirements{Defines: map[string]int{"tick": 1}}
	review, _ := in.CheckProposal(context.Background(), "governor.lisp", `(define (tick sol) (vent 5))`, required)
	fmt.Println(review.OK(), review.HostFuncs, review.Findings)
	// Output: false [vent] [governor.lisp:1:20: vent: expected a string, got 5]
}
