; Groups orders by customer, and totals those of the best customers.
(define (make-order day i)
  (dict "customer" (string-append "c" (number->string (modulo (* i 31) 97)))
        "quantity" (+ 1 (modulo (+ i day) 7))
        "price" (+ 100 (modulo (* i 17) 900))
        "paid" (not (= (modulo (+ i day) 5) 0))))

(define (worth order) (* (get order "quantity") (get order "price")))

(define (best-total day)
  (let* ((orders (filter (lambda (order) (get order "paid")) (map (lambda (i) (make-order day i)) (range 2000))))
         (groups (group-by (lambda (order) (get order "customer")) orders))
         (totals (map (lambda (name) (apply + (map worth (get groups name)))) (keys groups))))
    (apply + (take (sort totals >) 10))))

(println (apply + (map best-total (range 100))))
