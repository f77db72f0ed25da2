;; Float arithmetic: the energy of a Van der Pol oscillator, by Euler's method.
(define (oscillate steps dt)
  (let advance ((i 0) (x 1.0) (v 0.0) (energy 0.0))
    (if (= i steps)
        energy
        (let ((pull (- (* 1.5 (- 1.0 (* x x)) v) x)))
          (advance (+ i 1)
                   (+ x (* v dt))
                   (+ v (* pull dt))
                   (+ energy (/ (+ (* x x) (* v v)) 2.0)))))))
(println (oscillate 1000000 0.001))
