;; A loop at the top level that assigns globals: an Adler checksum.
(define low 1)
(define high 0)
(define position 0)
(while (< position 1500000)
  (set! low (mod (+ low (mod position 251)) 65521))
  (set! high (mod (+ high low) 65521))
  (set! position (+ position 1)))
(println (+ (* high 65536) low))
