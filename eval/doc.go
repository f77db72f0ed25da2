// Package eval compiles forms to trees of Go closures and runs them, always
// metered and always able to give a traceback. Bots import the root package.
// What this one exports is for lispy's own packages, and changes without notice.
//
// It is one package because the phases call each other: macros run during
// analysis, and code is compiled during a run. A file's prefix names its phase.
//
// # Phases
//
// Compiling (compile*.go) is lazy. A top-level form is compiled when it is
// reached, and a global procedure on its first call, together with the
// procedures inside it. That is one unit. A unit records what it assumed of the
// globals and what it cost, so that other runs can reuse it and are charged alike.
//
// Analysis (analyze*.go) turns forms into nodes. It expands macros, resolves each
// name to a variable or a global, and finds which variables closures capture.
// Only those that are both captured and assigned are boxed. A named let that is
// only tail-called becomes a loop. A program's macro is expanded speculatively;
// if it fails or tries a side effect, that is undone, and its call becomes a late
// call, which is compiled when it is reached. compile_stale.go says how code follows a macro that changes.
//
// Code generation (generate*.go) turns each node into a Go closure of type code.
// Common builtins are inlined, and specialised by the shape of their operands.
// Inlined code checks one flag, which is set when a program rebinds such a name.
//
// Code that turns out to be hot, and has no effects, is compiled once more, as a
// kernel (kernel*.go): typed register code for eval/internal/kernel. kernel.go says how.
//
// Running (run*.go) happens on a [Machine]. A call pushes a pointer to its site,
// from which frames are made only when someone asks. A tail call returns a marker
// to a trampoline. Steps and bytes are counted down in quanta, and the limits and
// the context are checked when one runs out. A failure travels up Go's stack as a
// panic with a *[Condition], which costs nothing until it happens. [Run] lets none out.
// When the bytes charged reach the limit, a census counts what is still reachable.
//
// Sessions (session*.go) are undone by a log, and forked and stored by one walk.
//
// Checking (check*.go) runs the analysis alone, for lispy check and for the
// gate's test of a traceback. The witness (witness*.go) hashes a run for a proof.
// misuse.go finds the calls that cannot mean what their author meant.
// The library (library*.go) is the frozen base of names that every run starts from.
//
// # A call's slots
//
// All values of a call live in Machine.stack, from the frame pointer fp on:
//
//	fp
//	| parameters | captured variables | locals | temporaries | the next call's arguments
//
// The caller evaluates the arguments into its own topmost slots, and those become
// the callee's parameters without being copied. A closure's captured values, or
// their boxes, are copied in after them. Each level of nested expression also
// reserves a slot, used or not, so the height of this stack bounds Go's stack too.
//
// # Glossary
//
// A procedure takes five forms on its way:
//
//	template      its source: name, parameters and body
//	function      its analysed body, a node
//	compiledProc  its code, frame size and price in steps
//	closure       a value: a template, its globals, and what it captured
//	primitive     a value that is written in Go, made from a [Builtin]
//
// A site is a place that can call or fail. A marker is a value that no program
// sees: an unbound variable, a tail call, or a jump to the top of a loop. An [Env]
// is one set of globals, and its family is the Env that the host made. The general
// code is the tree of closures, as against a kernel.
//
// # Adding a special form
//
// Add an entry to the table in analyze_special.go, with a method of analyzer that
// returns a node. If no existing node will do, declare one in analyze_tree.go, list
// its tail positions in eachTail there, and add a case to generator.expression.
// A kernel leaves a node that it does not know to the general code.
// Teach internal/testing/evaltest the form, so that the property tests cover it. Most new
// syntax needs none of this, and is better written as a macro in stdlib.
package eval
