;; Nested named lets: the perimeters of all right triangles with short whole sides.
(define (perimeters limit)
  (let each-a ((a 1) (total 0))
    (if (> a limit)
        total
        (each-a (+ a 1)
                (let each-b ((b a) (total total))
                  (if (> b limit)
                      total
                      (each-b (+ b 1)
                              (let each-c ((c b) (total total))
                                (cond ((> c limit) total)
                                      ((= (+ (* a a) (* b b)) (* c c))
                                       (each-c (+ c 1) (+ total a b c)))
                                      (else (each-c (+ c 1) total)))))))))))
(println (perimeters 250))
