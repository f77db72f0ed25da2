(define (deep) (+ 1 (raise-continuable 'ask)))
(with-exception-handler (lambda (c) (length (current-traceback))) deep) ; => 4
(define seen '())
(define (note x) (set! seen (cons x seen)))
(try (with-exception-handler (lambda (c) (note 'outer)) (lambda ()
                                                          (with-exception-handler (lambda (c) (note 'inner)) (lambda () (try (car 5) (finally (note 'finally)))))))
     (catch c (reverse seen))) ; => (inner outer finally)
(with-exception-handler (lambda (c) (error "not me")) (lambda () (condition? (eval '(car 5))))) ; => #t
(try 1 (catch c 2) (finally 3)) ; => 1
(condition-message (condition-cause (try (try (error "a") (finally (error "b"))) (catch c c)))) ; => "a"
(condition-message (condition-cause (try (+ 1 (eval '(error "first"))) (catch c c)))) ; => "first"
(map condition-category (list (eval '(do)) (eval '(json-parse "{")) (eval '(read-file "x")) (eval '(read-string "(")))) ; => ("unsupported" "invalid-data" "capability" "syntax")
(eval '(error "last value")) ; error: evaluation: last value
(member 'never seen) ; => #f
