(define (identity x)
  "Returns x.
   Example: (identity 7) => 7"
  x)

(define (constantly x)
  "A procedure that returns x, whatever it is given.
   Example: ((constantly 7) 1 2) => 7"
  (lambda ignored x))

(define (complement test)
  "A procedure that is true where test is false.
   Example: ((complement zero?) 3) => #t"
  (lambda args (not (apply test args))))

(define (partial f . leading)
  "A procedure that calls f with these arguments, and then its own.
   Example: ((partial + 1) 2 3) => 6"
  (lambda args (apply f (append leading args))))

(define (compose f . inner)
  "A procedure that calls the last of these, and each of the others on the result.
   Example: ((compose car cdr) '(1 2)) => 2"
  (if (null? inner)
      f
      (let ((g (apply compose inner)))
        (lambda args (f (apply g args))))))
