;; Each message names the cause, and shows the fix.
(car 5) ; error: evaluation: car: expected a pair, got 5
(take 2 '(1 2 3)) ; error: evaluation: take: expected a list for argument 1 (xs), got 2; the arguments look swapped: the order is (take xs n)
(map '(1) add1) ; error: evaluation: the order is (map f xs more...)
(+ 1 (get (dict) "k")) ; error: evaluation: got nil; nil often comes from a missing key
(substring "a") ; error: evaluation: substring: expected 2 to 3 arguments, got 1; the usage is (substring s start [end])
(define (f a . more) a) (f) ; error: evaluation: f: expected at least 1 argument, got 0; the usage is (f a more...)
(car (string-repeat "x" 100000)) ; error: evaluation: xxx…
(lenght '(1)) ; error: evaluation: unbound variable: lenght; did you mean length?
(let ((total 1)) totl) ; error: evaluation: did you mean total?
(let ((a 1) (b a)) b) ; error: evaluation: so use let*
(setq x 1) ; error: evaluation: here that is spelt set!
(1 2 3) ; error: evaluation: 1 is not a procedure
(let (x 1) x) ; error: evaluation: each binding needs brackets of its own
(do 1) ; error: unsupported: use begin for a sequence, and a named let for a loop
; ---
(+ 1 (cond (#f 1))) ; error: evaluation: nil often comes from a cond where no clause matched, as at messages_test.lisp:17:6
(define (entropy p) (log p)) (* 2 (entropy 10)) ; error: evaluation: log prints, and gives nil; the logarithm is ln
(8 - 3) ; error: evaluation: the operator comes first, as in (- 8 ...)
(curl "x") ; error: evaluation: a program has no network
(soon 1) ; error: evaluation: its define at line 22 has not run yet
(define (soon x) x)
(let () (+ later 1) (define later 2)) ; error: evaluation: its define has not run yet
(vector-ref '(1) 0) ; error: evaluation: there are no vectors; use a list
(make-hash-table) ; error: evaluation: there are no hash tables; make a (dict)
(set-car! '(1) 2) ; error: evaluation: data is immutable
(+ 1/2 1) ; error: evaluation: so write (/ 1 2)
(regex-match ".{0,2000}" "") ; error: evaluation: is at most 1000
(regex-match "(a)\1" "") ; error: evaluation: no backreferences
