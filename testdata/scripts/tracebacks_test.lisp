(define (names c) (map car (traceback c)))
(define (a) (b))
(define (b)
  (list "é🌱" (car 5)))
(traceback (eval '(a))) ; => ((b "tracebacks_test.lisp" 4 14) (a "tracebacks_test.lisp" 2 13) (toplevel "tracebacks_test.lisp" 5 19))
;; A loop appears once, and a named let is a function like any other.
(define (ping n) (if (= n 0) (error "x") (pong (- n 1))))
(define (pong n) (ping n))
(names (eval '(pong 1000))) ; => (ping pong toplevel)
(define (walk) (let step ((i 0)) (if (= i 9) (a) (step (+ i 1)))))
(names (eval '(walk))) ; => (b a step walk toplevel)
;; The library makes no frames.
(define (through) (while #t (dotimes 1 (match 1 (_ (for-each (partial (lambda (x y) (a)) 1) '(2)))))))
(names (eval '(through))) ; => (b a lambda through toplevel)
;; Code handed to a macro keeps its place, and the macro's own code takes that of the call.
(define-macro (twice x) `(begin (cdr ,x) (car 1)))
(cddar (traceback (eval '(twice missing)))) ; => (17 33)
(cddar (traceback (eval '(twice '(1))))) ; => (18 26)
(cddar (traceback (eval '(pipe 1 add1 (car))))) ; => (19 39)
(let ((tb (traceback (eval '(walk))))) (equal? tb (parse-traceback (format-traceback tb)))) ; => #t
(format-traceback '((f "a.py" 2 0) (<module> "a.py" 5 0)) 'python) ; => "Traceback (most recent call last):\n  File \"a.py\", line 5, in <module>\n  File \"a.py\", line 2, in f"
(parse-traceback "nothing here") ; error: invalid-data: no proof and no traceback
