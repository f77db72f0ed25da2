;; map, filter, append and sort, then a checksum that depends on the order.
(define (checksum salt)
  (let* ((numbers (map (lambda (i) (mod (* (+ i salt) 7919) 10007)) (range 1000)))
         (evens (filter (lambda (n) (= (mod n 2) 0)) numbers))
         (ordered (sort (append numbers evens) <)))
    (reduce (lambda (hash n) (mod (+ (* hash 33) n) 65521)) ordered 0)))
(println (sum (map checksum (range 200))))
