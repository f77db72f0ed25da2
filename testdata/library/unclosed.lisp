(define (f)
  (car 5)
