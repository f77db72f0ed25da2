(import (rnrs) (only (srfi 1) fold)) ; => ()
(import (my library)) ; error: evaluation: (require "lib.lisp")
(let ((made '())) (do ((i 0 (+ i 1)) (k 7)) ((= i 2)) (set! made (cons (lambda () (+ i k)) made))) (map (lambda (f) (f)) made)) ; => (8 7)
(do (display 1) (display 2)) ; error: unsupported: use begin for a sequence
(list (cond (#f => car) ((assoc 2 '((2 b))) => cadr) (else 0)) (cond (#f => car))) ; => (b ())
(define-record-type <point> (make-point y x) point? (x point-x) (y point-y) (note point-note))
(let ((p (make-point 1 2))) (list (point-x p) (point-note p) (point? p) (point? (dict)) (point-x (dict-set p 'x 9)))) ; => (2 () #t #f 9)
(define-record-type pet (make-pet x) pet? (x pet-x)) (pet-x (make-point 1 2)) ; error: evaluation: pet-x: expected a record of the type pet
(define-record-type box (make-box x) box? (x unbox set-box!)) ; error: evaluation: no setter, since data is immutable
(list (values 1) (call-with-values values list) (call-with-values (lambda () '(values 1)) list) (let-values (((a . b) (values 1 2)) (all (values))) (list a b all))) ; => (1 () ((values 1)) (1 (2) ()))
(let ((a 1)) (let-values (((a) (values 2)) ((b) (values a))) b)) ; => 1
(let-values (((a b) (values 1))) a) ; error: evaluation: let-values: expected (values ...) that fit (a b), got 1
(list (iota 2 0 2.5) (memv 2.0 '(2)) (list-tail '(1) 1) (cons* 1 2) (1+ 1) (even? 4.0) (exact 1e20)) ; => ((0.0 2.5) #f () (1 . 2) 2 #t 100000000000000000000)
(odd? 1.5) ; error: evaluation: odd?: expected a whole number
(list (string>? "b" "a") (string-ci=? "Straße" "STRASSE") (char<? #\a #\b #\a) (char-upcase #\ñ)) ; => (#t #t #f "Ñ")
(char->integer "ab") ; error: evaluation: expected one character
(integer->char 55296) ; error: evaluation: no surrogate
; ---
;; call/cc passes catch, handlers and eval, and runs finally.
(define log '()) (define out nil)
(call/cc (lambda (k) (set! out k) (try (with-exception-handler car (lambda () (eval '(out 5)))) (catch c 'caught) (finally (set! log '(cleaned)))))) ; => 5
log ; => (cleaned)
(out 1) ; error: unsupported: has returned already
(list (call/cc (lambda (outer) (+ 1 (call/cc (lambda (inner) (outer 10)))))) (call/cc (lambda (k) (with-exception-handler (lambda (c) (k 'handled)) (lambda () (car 5)))))) ; => (10 handled)
(call-with-values (lambda () (call/cc (lambda (k) (k 1 2)))) +) ; => 3
(define (deep n k) (if (= n 0) (k 'bottom) (+ 1 (deep (- n 1) k)))) (call/cc (lambda (k) (deep 50000 k))) ; => bottom
(call/cc (lambda (k) (car 5))) ; error: evaluation: car: expected a pair
(let-values (((odd even) (partition odd? '(1 2)))) (list odd even)) ; => ((1) (2))
