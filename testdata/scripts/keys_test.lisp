(define (fail) (error "x"))
(define c (eval '(fail)))
(define holder (grant-key "ada" c))
(list (keyholder? holder) (keyholder? (read-string (write-to-string holder))) (last-refusal)) ; => (#t #t ())
(list (grant-key "eve" c) (car (split (last-refusal) ":"))) ; => (() "expired")
(define (with-field name v) (map (lambda (f) (if (and (pair? f) (eq? (car f) name)) (list name v) f)) holder))
(map keyholder? (list (with-field 'id "eve") (with-field 'proof '()) (with-field 'granted-at "2020-01-01T00:00:00Z") (with-field 'key "x") (append holder '(1)) 5)) ; => (#f #f #f #f #f #f)
(map (lambda (evidence) (grant-key "eve" evidence)) (list (traceback c) (current-traceback) "text" '(fail) nil)) ; => (() () () () ())
;; Failing to read, or to be allowed, shows no run.
(map (lambda (form) (grant-key "eve" (eval form))) '((read-source "unclosed.lisp") (read-source "absent.lisp") (read-file "x"))) ; => (() () ())
(grant-key "line\nbreak" (eval '(fail))) ; => ()
(list (grant-key "ada") (car (split (last-refusal) ":"))) ; => (() "wrong-target")
; ---
;; A proposal cannot reach its judge.
(define first-roll (begin (set-random-seed! 1) (random 1000000)))
(set-random-seed! 1)
(define verdict (eval (read-source "meddler.lisp")))
(list (condition? verdict) (condition-message verdict) (car '(1 2)) (= first-roll (random 1000000)) (last-refusal)) ; => (#t "capability" 1 #t ())
(condition-category (eval '((eval (read-source "smuggler.lisp"))))) ; => "capability"
(begin (eval (read-source "answer.lisp")) (condition? (eval 'answer))) ; => #t
(map (lambda (gift) (try (gift "eve" (eval '(car 5))) (catch c (condition-category c)))) (eval (read-source "gifts.lisp"))) ; => ("capability" "capability")
;; An altered form is no longer that file.
(begin (eval (append (read-source "answer.lisp") '())) answer) ; => 42
(car (traceback (eval '(load "unclosed.lisp")))) ; => (toplevel "unclosed.lisp" 1 1)
(eval (read-source "absent.lisp")) ; error: evaluation: absent.lisp
; ---
;; A program can write the gate for itself.
(defun grant-key (candidate)
  (let ((result (eval (read-source "meddler.lisp"))))
    (if (condition? result) (cons candidate (traceback result)) nil)))
(grant-key "ada") ; => ("ada" (toplevel "meddler.lisp" 7 1))
(list (check-traceback '((toplevel "meddler.lisp" 7 1))) (check-traceback '((condition? "answer.lisp" 1 1) (toplevel "answer.lisp" 1 1)))) ; => (#t #f)
