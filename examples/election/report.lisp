(define (print-round number table)
  (let ((total (sum (map second table)))
        (width (max (map (compose string-length first) table))))
    (format #t "~%Round ~a~%" number)
    (dolist (entry table)
      (format #t "  ~a ~a ~a%~%"
              (string-pad-right (first entry) width)
              (string-pad-left (second entry) 3)
              (string-pad-left (format-number (/ (* 100 (second entry)) total) 1) 6)))))

(define (print-report question rounds)
  (println question)
  (for-each print-round (iota (length rounds) 1) rounds)
  (format #t "~%Winner: ~a~%" (get-in (last rounds) '(0 0))))
