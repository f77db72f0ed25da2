;; What format 2 adds. format-2.snapshot was made from this text, so neither may change.
(define first-dict (dict-remove (frequencies (range 40)) 3))
(define dicts
  (list first-dict (dict-set first-dict 5 'five) (dict-remove first-dict 7) (dict-set (dict-remove first-dict 8) "new" 1)))
(define text (string-repeat "aé" 200))
(define texts (list (substring text 0 150) (substring text 101) (string-append text "!")))
(define names (list (string->symbol text) (string->symbol text)))
(define (dive n) (let down ((i n)) (if (= i 0) (car i) (+ 1 (dive (- i 1))))))
(define failures (map (lambda (n) (try (dive n) (catch c c))) '(1 3)))
(define count! (let ((n 0)) (lambda () (set! n (+ n 1)) n)))
(count!)

(define (probe) (list dicts texts names (map traceback failures) (count!)))
'ready
