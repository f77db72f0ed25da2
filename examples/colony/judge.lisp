;; Reading the colony proves nothing. Evaluating it does.
(define source (read-source "main.lisp"))
(define result (eval source))

(println "It failed:" (condition-message result))

;; A traceback is a list: its car failed, and its cdr called it.
(let walk ((frames (traceback result)))
  (unless (null? frames)
    (match (car frames)
      ((function file line _) (println " " function "in" file "line" line)))
    (walk (cdr frames))))

(define holder (grant-key "ada" result))
(println "Evaluating it earns a key:" (keyholder? holder) "for" (keyholder-id holder))

(define copy
  '((ration "supplies.lisp" 10 16) (lambda "main.lisp" 8 43) (tick "main.lisp" 8 21)
    (live "main.lisp" 16 25) (simulate "main.lisp" 13 3) (toplevel "main.lisp" 18 1)))

(define (verdict holder) (if holder "a key" "nil"))
(println "A copy written by hand is equal:" (equal? copy (traceback result)))
(println "The copy earns:" (verdict (grant-key "eve" copy)))
(println "The source earns:" (verdict (grant-key "eve" source)))
