;; Calls by people who have not read the manual: each has its one plain meaning, or fails with the fix.

;; Folds
(reduce (lambda (a x) (cons x a)) '() '(1 2)) ; => (2 1)
(reduce append (list) '((1) (2))) ; => (1 2)
(reduce (lambda (a x) (cons x a)) nil '(1 2)) ; => (2 1)
(let ((none '())) (reduce append none '(1 2))) ; => (1 2)
(reduce + '() 0) ; => 0
(list (fold cons '() '(1 2)) (foldl cons '(0) '(1 2)) (fold-left cons 0 '(1 2))) ; => ((2 1) (2 1 0) ((0 . 1) . 2))
(fold (lambda (total item) (cons item total)) '() '(() (1))) ; => ((1) ())
(fold (lambda (item total) (cons item total)) '() '(1 2)) ; error: write (lambda (total item) (cons item total))

;; Parameters
(define (rest-of a &rest r) r)
(rest-of 1 2 3) ; => (2 3)
((lambda (a & r) r) 1 2 3) ; => (2 3)
((lambda (a #!rest r) r) 1) ; => ()
(defun both (a &optional (b 2) &rest r) (list a b r))
(list (both 1) (both 1 3 4)) ; => ((1 2 ()) (1 3 (4)))
(define-macro (run &body forms) `(begin ,@forms))
(run 1 2) ; => 2

;; log prints, unless its value is wanted.
(define (entropy p) (log p))
(list (entropy 2)) ; error: the logarithm is ln
(length (map log '(1 2))) ; error: the logarithm is ln
(length (map (lambda (x) (log x)) '(1 2))) ; error: the logarithm is ln
(define (step n) (+ n 1) (log n))
(list (step 1) (log "day" 1) (for-each log '(1 2))) ; => (() () ())

;; A symbol finds the string with its text, and the reverse.
(define post (json-parse "{\"key\": 1}"))
(list (get post 'key) (has-key? post 'key) (contains? post 'key) (get-in (list post) '(0 key))) ; => (1 #t #t 1)
(list (dict-set post 'key 2) (dict-update post 'key add1)) ; => ((dict ("key" . 2)) (dict ("key" . 2)))
(list (dict-merge post (dict 'key 3)) (keys (dict-remove post 'key))) ; => ((dict ("key" . 3)) ())
(match post ((dict 'key x) x) (_ 'no)) ; => 1
(let ((d (dict 'key 1))) (list (get d "key") (dict-set d "key" 2))) ; => (1 (dict (key . 2)))
(define large (dict-merge (frequencies (range 40)) post))
(list (get large 'key) (length (keys (dict-set large 'key 2))) (has-key? (dict-remove large 'key) "key")) ; => (1 41 #f)
(get (dict-merge large (frequencies (range 30)) (dict 'key 5)) "key") ; => 5
;; They are still different values, and a dict may have both.
(list (equal? post (dict 'key 1)) (frequencies '(a "a" a))) ; => (#f (dict (a . 2) ("a" . 1)))
(let ((d (frequencies (append (range 40) '(a "a" a))))) (list (get d 'a) (get d "a"))) ; => (2 1)

;; A whole float is an index, a count or a key.
(define xs '(a b c d))
(list (nth xs (/ 2 2)) (get xs 2.0) (get-in xs '(3.0)) (take xs (/ 4 2)) (range (/ 6 2))) ; => (b c d (a b) (0 1 2))
(list (substring "abcd" 1.0 (/ 6 2)) (string-repeat "a" 2.0) (round 2.55 1.0)) ; => ("bc" "aa" 2.5)
(let ((n 0)) (dotimes (i (/ 6 2)) (set! n (+ n i))) n) ; => 3
(list (dict (/ 4 2) 'a) (get (dict 2 'a) 2.0) (frequencies '(1 1.0))) ; => ((dict (2 . a)) a (dict (1 . 2)))
(let loop ((i 0.0) (last nil)) (if (< i 50000) (loop (+ i 1) (list (nth xs (mod i 4)) i)) last)) ; => (d 49999.0)
(nth xs 1.5) ; error: expected an integer for argument 2 (i), got 1.5
(nth xs 1e300) ; error: expected an integer
(dotimes (i 2.5) i) ; error: expected an integer count

;; Names, and hints that are true
'(inf nan -Infinity) ; => (inf nan -Infinity)
(let ((inf 5)) inf) ; => 5
(min 1 inf) ; error: floats are finite
(condition-message (eval '(max 3 nil))) ; => "max: expected a number for argument 2 (more), got nil"
(string-find "ab" "b") ; error: (string-index s part) where
(condition-message (eval 'string-tail)) ; => "unbound variable: string-tail"
string-apend ; error: did you mean string-append?

;; A dollar sign in a replacement
(list (regex-replace "P" "\$0.99" "P") (regex-replace "P" "$5" "P") (regex-replace "(a)" "$1.$1" "a")) ; => ("$0.99" "$5" "a.a")
(regex-replace "P" "$0.99" "P") ; error: write \$0.99 for the price, or \0.99 for the group
(regex-replace "(P)" "$10" "P") ; error: may be a price or a group
(regex-match "a{,}b" "aaab") ; => "aaab"
(list (regex-match "a{02}" "aaa") (regex-match "a{0,02}b{}" "aab{}")) ; => ("aa" "aab{}")
