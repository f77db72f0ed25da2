;; A define takes effect when it runs, and only in its own scope.
(define y 1)
(define (f c) (if c (define y 2)) (set! y (+ y 10)) y)
(list (f #t) (f #f) y) ; => (12 11 11)
(define (g) (define before y) (define y 5) (list before y))
(g) ; => (11 5)
(define (h) (define (peek) y) (define a (peek)) (define y 7) (list a (peek)))
(h) ; => (11 7)
(let* ((x 1) (get-x (lambda () x)) (x 2)) (get-x)) ; => 2
; ---
;; Each round of a loop has variables of its own.
(map (lambda (f) (f)) (let loop ((i 0) (fs '())) (if (= i 3) fs (loop (+ i 1) (cons (lambda () i) fs))))) ; => (2 1 0)
(define (counters n fs) (if (= n 0) fs (counters (- n 1) (cons (lambda () (set! n (* n 10))) fs))))
(map (lambda (f) (f) (f)) (counters 2 '())) ; => (100 200)
(let loop ((i 0) (seen '())) (if (= i 0) (define d 'set)) (if (= i 2) seen (loop (+ i 1) (cons (try d (catch c 'unset)) seen)))) ; => (unset set)
((let loop ((n 0)) (if (= n 0) loop n)) 5) ; => 5
(let outer ((i 0) (n 0)) (if (= i 3) n (let inner ((j 0) (n n)) (if (= j 2) (outer (+ i 1) n) (inner (+ j 1) (+ n 1)))))) ; => 6
; ---
;; A captured variable follows assignments after a caught error.
(let ((a 0)) (let ((peek (lambda () a))) (try (begin (set! a 1) (error "x")) (catch c nil)) (set! a (+ a 1)) (peek))) ; => 2
; ---
;; Inlined builtins follow a rebinding, even in the middle of a call.
(define (f x) (list (+ x 1) (begin (set! + -) (+ x 1))))
(f 5) ; => (6 4)
(f 5) ; => (4 4)
(define (g x) (* x (begin (set! * list) 2)))
(list (g 3) (g 3)) ; => (6 (3 2))
; ---
;; Or gives #f when every term is false, and still makes a tail call.
(define (none) nil)
(define (f n) (or (= n -1) (if (= n 0) (none) (f (- n 1)))))
(list (or #f nil) (f 300000) (let loop ((i 0)) (or #f (if (= i 5) nil (loop (+ i 1)))))) ; => (#f #f #f)
(define (spin n) (if (= n 0) 'done (apply spin (list (- n 1)))))
(spin 200000) ; => done
; ---
;; The added names belong to whoever defines them.
(define (try x) (* x 2))
(define (user) (match 4))
(define (match x) (try x))
(user) ; => 8
((lambda (while) (while 1)) -) ; => -1
