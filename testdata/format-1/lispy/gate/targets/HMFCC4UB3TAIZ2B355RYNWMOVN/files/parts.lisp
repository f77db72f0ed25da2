(define (note . all) (for-each (lambda (x) x) all))
(define (give-up reason) (error "gave up:" reason))
