; Wraps paragraphs to a width, capitalises each line, and measures the ragged edge.
(define vocabulary (string-split "the colony needs more water before a long dust storm reaches our northern greenhouse" " "))

(define (paragraph n)
  (map (lambda (i) (nth vocabulary (modulo (+ (* i i) n) (length vocabulary)))) (range 60)))

(define (wrap words width)
  (let loop ((words words) (line "") (lines '()))
    (cond ((null? words) (reverse (cons line lines)))
          ((equal? line "") (loop (cdr words) (car words) lines))
          ((> (+ (string-length line) 1 (string-length (car words))) width) (loop words "" (cons line lines)))
          (else (loop (cdr words) (string-append line " " (car words)) lines)))))

(define (capitalise line)
  (string-append (string-upcase (substring line 0 1)) (substring line 1)))

(define total 0)
(dotimes (n 8000)
  (let* ((width (+ 24 (modulo n 30)))
         (lines (map capitalise (wrap (paragraph n) width))))
    (for-each (lambda (line) (set! total (+ total (- width (string-length line))))) lines)
    (set! total (+ total (string-length (string-join lines "\n"))))))
(println total)
