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
(println “hello”) ; error: syntax: typographic quote
(list 1 2] ; error: syntax: expected ) to close the ( opened at 17:1, found ]
(list 1)) ; error: syntax: closes nothing
(println "open) ; error: syntax: the string opened at 19:10 is never closed
---
(define (f x) ; error: syntax: by the indentation, the ( at 22:3 lacks its ) at the end of line 23
  (let ((y 1))
    (+ x y)
  (println x))
