;; The library's macros work whatever a program rebinds.
(define-macro (unless . x) 0)
(define list 1) (define cons 2) (define car 3) (define < 4) (define + 5) (define equal? 6) (define append 7)
(let ((again 'mine) (end 'too) (key 'k) (subject 's) (seen '()))
  (dotimes (i 2) (set! seen `(,i ,again ,end ,@seen)))
  `(,seen ,(case 2 ((1) 'one) ((2) key)) ,(match '(1 (2)) ((a (b)) `(,a ,b ,subject))))) ; => ((1 mine too 0 mine too) k (1 2 s))
; ---
;; A macro call expands once, and a new definition reaches procedures that use it.
(define expansions 0)
(define-macro (m) (set! expansions (+ expansions 1)) 1)
(define (f) (m))
(list (f) (f) expansions) ; => (1 1 1)
(define-macro (m) 2)
(f) ; => 2
; ---
;; Macros that can only be expanded when reached.
(define-macro (my-while test . body) (list 'if test (append (cons 'begin body) (list (cons 'my-while (cons test body))))))
(define (count-to n) (let ((i 0)) (my-while (< i n) (set! i (+ i 1))) i))
(count-to 600) ; => 600
(define (local n) (define (helper x) (list '* x n)) (define-macro (scale x) (helper x)) (scale 3))
(local 5) ; => 15
(define (definer) (define-macro (let-it name v) (list 'define name v)) (let-it z 4) (let ((k 1)) ((lambda () (let-it q z) (set! k q))) k))
(definer) ; => 4
(define (maker) (let ((n 1)) (lambda () (bump! n) n))) (define made (maker)) (define-macro (bump! v) (list 'set! v (list '+ v 1))) (list (made) (made)) ; => (2 3)
(define-macro (needs-helper) (later-helper))
(define (maybe x) (if x (needs-helper) 'skipped))
(maybe #f) ; => skipped
(define (later-helper) ''expanded)
(maybe #t) ; => expanded
((lambda (w) (w #t 'passed)) when) ; => passed
; ---
(define x 1)
`(a (b ,x) ,@(list x x) . ,x) ; => (a (b 1) 1 1 . 1)
`(1 `(2 ,(3 ,x))) ; => (1 (quasiquote (2 (unquote (3 1)))))
`(,@'()) ; => ()
`(,@x) ; error: evaluation: ,@ expected a list, got 1
(macroexpand '(unless a b)) ; => (if a () (begin b))
; ---
(define (tally n) (let ((s 0)) (dotimes (i n) (dotimes (i 2) (set! s (+ s i)))) s))
(tally 3) ; => 3
(define (repeat f) (let ((s 0)) (dotimes (f 2) (set! s (+ s 1))) s))
(list (repeat add1) (repeat 0)) ; => (3 2)
(dotimes 2.5 1) ; error: evaluation: dotimes: expected an integer count, got 2.5
(pipe 5 (- 1) (lambda (x) (* x x)) number->string) ; => "16"
(list (match '() (() 'empty)) (match '(1) ((a . rest) rest)) (match '(x 1) (('y _) 'y) (('x 1.0) 'x)) (match '(1 2) ((a) 1) ((a b c) 3) (_ 0))) ; => (empty () x 0)
(match 5 ("5" 1)) ; error: evaluation: match: expected a value that some clause fits, got 5
(case 'a ('a 1)) ; error: evaluation: without a quote mark
(dict-set! (dict) "a" 1) ; error: evaluation: dict-set!: expected a variable to rebind
; ---
;; A local macro is each definition's own, and may define any name.
(define (mk k) (define-macro (m) k) (m))
(list (mk 1) (mk 2)) ; => (1 2)
(define x 0)
(define (f) (define-macro (def n v) (list 'define n v)) (define-macro (defx) '(define x 1)) (def count 1) (defx) (list count x))
(list (f) x) ; => ((1 1) 0)
(define (g) (set! when (lambda (a b) 9)) (when 1 2))
(g) ; => 9
;; A macro that does something that shows does it when its call is reached.
(define reached '())
(define-macro (noisy) (display "") (set! reached (cons 'expanded reached)) 1)
(define (h go?) (if go? (noisy) 0))
(list (h #f) reached (h #t) (h #t) reached) ; => (0 () 1 1 (expanded))
; ---
;; Habits from other Lisps have their plain meaning, or are errors.
(list (match #f (true 'yes) (false 'no)) (case #t ((true) 'yes) (else 'no)) (case 5 (1 'a) (otherwise 'b))) ; => (no yes b)
(defun f (a &rest b) (list a b)) (defmacro m (&body forms) (length forms))
(list (f 1 2 3) (m a b)) ; => ((1 (2 3)) 2)
(match '(add 1) (`(add ,x) x)) ; error: evaluation: match: expected a pattern such as
; ---
;; A closure sees a name's new meaning, whether or not the text foretold it.
(define (mk) (lambda () (pipe 1 list))) (define g (mk)) (define (pipe a b) 'mine) (g) ; => mine
(defmacro m () 1) (define (mk) (lambda () (m))) (define g (mk)) (define a (g)) (defmacro m () 2) (list a (g)) ; => (1 2)
(defmacro note (v) 0) (define counter (let ((n 0)) (lambda () (note n) n))) (counter) ; => 0
(defmacro note (v) `(set! ,v (+ ,v 1))) (list (counter) (counter)) ; => (1 2)
(define kept (list (lambda () (let loop ((i 0)) (if (< i 2) (when #t (loop (+ i 1))) i))))) ((car kept)) ; => 2
(define (when a b) (list b)) ((car kept)) ; => ((2))
(define fs (list (lambda () (unless 1 2)))) ((car fs)) ; => ()
(define (unless a b) (+ a b)) ((car fs)) ; => 3
;; So does a procedure that is running.
(defmacro k () 1) (define (running) (list (k) (begin (eval (list 'defmacro 'k '() 2)) (k)))) (running) ; => (1 2)
(defmacro def () '(define v 1)) (define (definer) (eval (list 'defmacro 'def '() 2)) (def) v) (definer) ; error: evaluation: def defines a variable here, and has changed
; ---
;; An expansion ahead of time that is abandoned leaves no trace.
(define n 0) (defmacro m () (set! n (+ n 1)) (println "x") n) (define (f) (m)) (list (f) n) ; => (1 1)
(define next (let ((k 0)) (lambda () (set! k (+ k 1)) k)))
(defmacro counted () (next)) (define (g go?) (if go? (counted) 0)) (list (g #f) (next) (g #t) (g #t) (next)) ; => (0 1 2 2 3)
(defmacro named () (gensym) (display "") 0) (define (h) (named)) (list (h) (gensym)) ; => (0 #:g2)
(defmacro drawn () (random 1000000)) (define (never) (if #f (drawn)))
(= (begin (set-random-seed! 1) (never) (random 1000000)) (begin (set-random-seed! 1) (random 1000000))) ; => #t
(defmacro fresh () (set! n (+ n 1)) `(define ,(string->symbol "made") ,n)) (define (user) (fresh) made) (list (user) n) ; => (2 2)
