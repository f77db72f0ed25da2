(list (format #f "~a~n~~~S" 1.5 "q") (format #t "") (format "~d" 3)) ; => ("1.5\n~\"q\"" () "3")
(format "~a and ~a" 1) ; error: evaluation: format: the template "~a and ~a" takes 2 values, got 1
(format "%d" 1) ; error: evaluation: the place for a value is written ~a
(format "~5f" 1) ; error: evaluation: unknown directive "~5"
(format "50~") ; error: evaluation: a lone ~
(format #t 5) ; error: evaluation: expected a string for argument 2 (template), got 5
(list (format-number 7 2) (format-number 2.675 2) (format-number -0.5 0) (format-number (expt 10 20) 1)) ; => ("7.00" "2.67" "-0" "100000000000000000000.0")
(list (string-pad-left "日本" 5) (string-pad-right 7 3 "0") (string-pad-left "long" 2) (string-pad-right "👩‍🚀" 3 ".")) ; => (" 日本" "700" "long" "👩‍🚀.")
(string-pad-left "a" 3 "ab") ; error: evaluation: one cell wide
(list (regex-groups "(a)|(b)" "b") (regex-groups "(a)" "b") (regex-match "a{,2}" "aaa") (regex-match "b\Z" "ab")) ; => ((() "b") () "aa" "b")
(list (regex-replace "P" "\$0.99" "P") (regex-replace "P" (constantly "$0.99") "P") (regex-replace "\w+" string-upcase "a b")) ; => ("$0.99" "$0.99" "A B")
(define d (json-parse "{\"a\": [{\"b\": null}], \"n\": 1}"))
(list (get-in d '("a" 0 "b") 'none) (get-in d '("a" 1) 'none) (get-in d '("n" "x")) (eq? d (get-in d '()))) ; => (() none () #t)
(dict-set-in d '("n" "x") 1) ; error: evaluation: expected a dict under the key "n", got 1
(list (dict '(1 (2 "b")) '(v) '() 0 #f 1) 2) ; => ((dict ((1 (2 "b")) . (v)) (() . 0) (#f . 1)) 2)
(entries->dict '((a . 1) (b 2) (a 3))) ; => (dict (a . 3) (b . 2))
(entries->dict '((a 1 2))) ; error: evaluation: expected a list of (key value), but it has (a 1 2)
(list-set '(1) 1 0) ; error: evaluation: list-set: expected a list of at least 2 items
(append-map add1 '(1)) ; error: evaluation: expected argument 1 (f) to return a list, got 2
(list (sort '((2 "b") (1 "z") (2 "a") (1))) (max-by cdr '((a 1 2) (b 1 3))) (sort '((#t b) (#f z) (#t a)))) ; => (((1) (1 "z") (2 "a") (2 "b")) (b 1 3) ((#f z) (#t a) (#t b)))
(sort '((1 2) (1 "a"))) ; error: evaluation: but met "a" beside 2
(min-by abs '()) ; error: evaluation: a list that is not empty
(list (time->seconds "1970-01-02") (time->seconds "1970-01-01 00:00:01.5z") (seconds->time -0.25)) ; => (86400 1.5 "1969-12-31T23:59:59.75Z")
(time->seconds "2031-03-04T14:00:00") ; error: evaluation: a time with its zone
(seconds->time 1930381200000) ; error: evaluation: not milliseconds
(list (gcd) (gcd -9223372036854775808 0) (lcm -4 6) (lcm 0 5) (gcd (expt 6 40) (expt 10 30))) ; => (0 9223372036854775808 12 0 1073741824)
(list (ash 1 64) (ash -5 -1) (ash (expt 2 70) -68) (ash -1 -99) (ash 0 99999999999999999999) (bitwise-and -1 (expt 2 65))) ; => (18446744073709551616 -3 4 -1 0 36893488147419103232)
(list (atan 0) (atan -1 -1) (atan 1e300) (atan 0.5)) ; => (0.0 -2.356194490192345 1.5707963267948966 0.4636476090008061)
(let ((all (list nil '() '(1 . 2) (string->symbol "a b") "\r" -0.0 (dict '(1 #f) (dict "z" 1 'a 2))))) (= (serialize all) (serialize (deserialize (serialize all))))) ; => #t
; ---
;; Booleans and lists are keys, in small dicts and large.
(group-by even? '(1 2 3)) ; => (dict (#f . (1 3)) (#t . (2)))
(define grid (frequencies (append-map (lambda (x) (list (list x (list "y" #f)) #f '())) (range 20))))
(list (length grid) (get grid '(7 ("y" #f))) (get grid #f) (get grid '()) (has-key? grid #t) (contains? grid '(0.5)) (length (dict-remove grid #f '(1 ("y" #f))))) ; => (22 1 20 20 #f #f 20)
(json-line (dict #t 1 '(1 2) 2)) ; => "{\"true\":1,\"(1 2)\":2}"
(dict '(1.5) 0) ; error: evaluation: a list of at most 256 strings
(dict (range 257) 0) ; error: evaluation: a list of at most 256 strings
(dict nil 0) ; error: evaluation: a string, integer or symbol as a key
; ---
(assert (> 1 2) "too small:" 1) ; error: evaluation: too small: 1
(list (when-let ((a 1) (b (+ a 1))) b) (when-let ((a #f) (b (car a))) b) (when-let (a 3) a)) ; => (2 () 3)
(dolist (x 5) x) ; error: evaluation: dolist: expected a list, got 5
(list (-> 10 (- 1) add1 (list 2)) (->> 10 (- 1) (lambda (x) (* x x))) (-> 1)) ; => ((10 2) 81 1)
(define (f a #!optional (b (* a 2)) c . more) "Doc." (list a b c more))
(list (f 1) (f 1 5) (f 1 nil 3 4) ((lambda (#!optional x) x))) ; => ((1 2 () ()) (1 5 () ()) (1 () 3 (4)) ())
(define (g a #!optional (b 2)) a) (g 1 2 3) ; error: evaluation: g: expected 1 to 2 arguments, got 3; the usage is (g a [b])
(lambda (a #!optional a) a) ; error: evaluation: the name a is bound twice
(define (kind v) (match v ((x y) :when (> x y) 'down) ((dict "k" (a . _) 'n n) (list a n (dict))) ((dict "k" x) x) (_ 'other)))
(list (kind '(2 1)) (kind '(1 2)) (kind (dict "k" '(1) 'n 2 "more" 0)) (kind (dict "k" nil)) (kind (dict))) ; => (down other (1 2 (dict )) () other)
(match '(1 "k" 2) ((dict "k" x) x) (_ 'list)) ; => list
(let ((:when 0)) (match 1 (x :when #f 'body) (_ 'guarded))) ; => guarded
; ---
;; A loop's variable may have a name of the library's.
(let ((seen '())) (dotimes (square 2) (set! seen (cons square seen))) seen) ; => (1 0)
(let ((seen '())) (dotimes (length 2) (set! seen (cons length seen))) seen) ; => (1 0)
(let ((n 0)) (dotimes (square 2) (set! n (+ n (square 1) (length '(square))))) n) ; => 8
(let ((=> 0)) (cond (1 => add1))) ; => 2
(define => 0) (cond (1 => add1)) ; => 2

;; A long key is the same key, whether or not it shares its bytes.
(let ((part (substring (string-repeat "a" 100) 0 70)) (whole (string-repeat "a" 70)))
  (list (get (dict part 1) whole) (get (dict whole 2) part) (length (dict-set (dict part 1) whole 3)))) ; => (1 2 1)
