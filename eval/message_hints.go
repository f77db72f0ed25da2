package eval

import (
	"strings"
	"sync"
)

// HintFor returns what to do in place of a name that other Lisps, or Python, have; or "".
func HintFor(name string) string {
	switch hint := hints()[name]; {
	case hint != "":
		return hint
	case strings.HasPrefix(name, "vector") || strings.HasSuffix(name, "vector"):
		return "there are no vectors; use a list, with list-ref and list-set, or for many items a dict with integer keys and dict-set!"
	case strings.Contains(name, "hash-table") || strings.HasPrefix(name, "hashtable") || strings.HasPrefix(name, "hash-"):
		return hashTables
	case name == "#":
		return "there are no vectors; write a list as '(1 2 3)"
	}
	return ""
}

const inRappterbook = "it is in the rappterbook profile"

const hashTables = `there are no hash tables; make a (dict), and use (get d key default) and (dict-entries d). ` +
	`(dict-set! d key value) and (dict-update! d key f default) give the variable d a new dict, which a caller does not see unless it is returned`

var hints = sync.OnceValue(func() map[string]string {
	byName := map[string]string{}
	for names, hint := range map[string]string{
		"else":    "else only works as the last clause of a cond or case",
		"catch":   "catch only works as a clause of try",
		"finally": "finally only works as a clause of try",
		"return":  "a procedure returns the value of its last form; leave early with (call/cc (lambda (return) ...))",
		"exit":    "a program ends after its last form; leave the REPL with :quit or Ctrl-D",
		"quit":    "leave the REPL with :quit or Ctrl-D",
		"=>":      "=> only works in a clause (test => procedure) of cond",
		"funcall": "call a procedure directly, as in (f x)",
		"recur":   "call the procedure by its name, or use a named let",
		"loop":    "loop with (let loop ((i 0)) ...), while, dolist or dotimes",
		"for":     "loop with dolist, for-each, dotimes or a named let",
		"printf":  `print with (format #t "~a~%" x), or with println`,
		"#lang":   "there are no #lang lines; delete this one",

		"inf +inf -inf nan infinity -infinity Infinity NaN +inf.0 -inf.0 +nan.0": "floats are finite; use a large number such as 1e308, or nil for none",

		"deftest assert-equal assert-error":                        "only lispy test has that name; run a file of tests with it",
		":help :doc :load :time :quit :frames :frame :trace :defs": "that is a command of the REPL, which starts only on a terminal",
		"set-car! set-cdr! list-set! string-set!":                  "data is immutable, so build a new value with cons, list-set or string-append, and set! the variable to it",
		"append! reverse! sort! list-copy string-copy":             "data is immutable, so it needs no copy; use append, reverse or sort, and keep what they return",
		"push": "add to a variable's list with (set! xs (cons x xs))",
		"conj": "add at the front with (cons x xs), and at the end with (append xs (list x))",
		"make-hash make-equal-hash-table gethash puthash remhash":    hashTables,
		"define-syntax syntax-rules let-syntax":                      "write a macro with defmacro and quasiquote, as in (defmacro twice (x) `(begin ,x ,x))",
		"guard handler-case":                                         "catch a failure with (try body (catch c (condition-message c))); what raise was given is (condition-data c)",
		"dynamic-wind unwind-protect":                                "clean up with (try body (finally cleanup))",
		"error-object-message error-message condition/report-string": "here that is spelt condition-message",
		"define-values receive":                                      "bind several values with (let-values (((a b) (values 1 2))) body...)",
		"define-structure define-struct struct defstruct":            "define a record with (define-record-type point (make-point x y) point? (x point-x) (y point-y))",
		"case-lambda": "write optional parameters as (lambda (a #!optional (b 2)) ...)",
		"delay force make-promise cons-stream stream-cons":                  "there are no promises; delay with (lambda () ...), and force by calling that",
		"parameterize make-parameter fluid-let":                             "there are no parameters; pass an argument, or set! a global",
		"use-modules":                                                       `what lispy has is always there, so delete this; load a file with (require "lib.lisp")`,
		"labels flet letfn":                                                 "define local procedures with (define (f x) ...) inside the body",
		"error-object-irritants condition-irritants":                        "here that is spelt condition-data",
		"interaction-environment the-environment scheme-report-environment": "eval takes the form alone, and uses the globals",
		"list-tabulate build-list":                                          "write (map f (range n))",
		"alist-delete del-assoc":                                            "write (remove (lambda (entry) (equal? (car entry) key)) entries)",
		"floor/ truncate/":                                                  "write (values (// n d) (mod n d)), or use quotient to round toward zero",
		"dict->alist dict->list dict-items hash-table->alist hash->list":    "(dict-entries d) gives a list of (key value)",
		"delete":                 "write (remove (lambda (item) (equal? item x)) xs)",
		"make-list":              "write (map (constantly x) (range n))",
		"list-index position":    "find an item's index with (index-of xs x), which gives -1 for none",
		"nthcdr":                 "write (drop xs n)",
		"hash-table-ref/default": "write (get d key default)",
		"string-search string-search-forward string-contains string-find": "(string-contains? s part) says whether, and (string-index s part) where",
		"string-pad":                 "here that is spelt string-pad-left, and it never cuts",
		"string-reverse":             "write (list->string (reverse (string->list s)))",
		"string-for-each string-map": "go through (string->list s)",
		"string-null?":               "here that is spelt empty?",
		"exact? exact-integer?":      "here that is spelt integer?",
		"int parse-integer float":    "string->number reads text, truncate makes an integer, and inexact a float",
		"rem":                        "mod has the sign of the divisor; for that of n, write (- n (* d (quotient n d)))",
		"numerator denominator":      "there are no fractions; / gives a float, and quotient an integer",
		"log10 log2":                 "write (/ (ln x) (ln base))",
		"call-with-output-string with-output-to-string open-output-string": "there are no ports; build text with format or string-append",
		"current-output-port current-error-port flush-output force-output": "there are no ports; display prints, and needs none",
		"read read-line input":                                                                "a program has no standard input; the host binds its inputs as globals",
		"curl fetch http-get http-post urlopen":                                               "a program has no network; the host gives it data as inputs, or as state for rb-state",
		"shell system exec getenv":                                                            "a program reaches no process and no environment; the host gives it data as inputs",
		"now current-time current-seconds current-second runtime sleep":                       "a program has no clock; the host can give it the time as an input, for time->seconds",
		"total-posts current-frame total-agents agent-karma agent-archetype active-agent-ids": inRappterbook,
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = hint
		}
	}
	// Each of these takes the same arguments under its name here.
	for here, elsewhere := range map[string]string{
		"define": "def defvar defparameter defconstant", "defun": "defn", "lambda": "fn λ", "set!": "setq setf",
		"begin": "progn", "letrec": "letrec*", "#t": "t True #true", "#f": "False #false", "nil": "None NIL",
		"map": "mapcar", "filter": "remove-if-not", "remove": "remove-if filter-not", "filter-map": "keep", "append-map": "mapcat flat-map flatmap",
		"for-each": "mapc", "dolist": "doseq", "length": "len", "list-ref": "elt aref", "unique": "delete-duplicates",
		"equal?": "equal eql == string= string-equal", "eq?": "eq eqv?", "!=": "/= not= <>", "expt": "** ^",
		"ceil": "ceiling", "zero?": "zerop", "even?": "evenp", "odd?": "oddp",
		"null?": "endp", "list?": "listp", "pair?": "consp cons?", "number?": "numberp real?", "string?": "stringp", "symbol?": "symbolp",
		"any": "some ormap exists", "every": "andmap for-all", "find": "find-if findf", "count": "count-if",
		"string-append": "str", "substring": "subs subseq", "string-upcase": "upper-case upper", "string-downcase": "lower-case lower",
		"display": "princ write-string write-char", "print": "prin1 pr", "println": "displayln puts write-line", "newline": "terpri",
		"dict": "hash hash-map", "get": "hash-ref", "dict-set": "hash-set", "dict-remove": "dissoc hash-remove", "dict-merge": "merge",
		"has-key?": "hash-has-key? dict-has-key? dict-has?", "keys": "hash-keys", "dict-values": "vals hash-values", "dict-set-in": "assoc-in",
	} {
		for name := range strings.FieldsSeq(elsewhere) {
			byName[name] = "here that is spelt " + here
		}
	}
	return byName
})
