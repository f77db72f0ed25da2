;; Until 0.2.0 the symbol found no key, so the sum failed. Now the run goes on to the error.
(define stock (dict "water" 40))
(define total (fold-left + 0 (map (lambda (day) (* day day)) (range 30))))
(define (ration) (+ total (get stock 'water)))
(error "no water for" (ration))
