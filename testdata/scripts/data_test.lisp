(list (cdr '(1)) (if (cdr '(1)) 'true 'false) (if (drop '(1) 1) 'true 'false) (equal? nil '())) ; => (() false true #f)
(list (append '(1) '() '(2) nil) (length (cons 1 (append '(2) '(3)))) (list? (cons 1 (cons 2 3))) '(1 . (2 . 3)) '(a . b c)) ; => ((1 2) 3 #f (1 2 . 3) (a . b c))
(list (take '(1 2) (expt 10 30)) (nth '(1 2) (expt 10 30)) (range 5 0 -2) (range 0) (flatten '(() (1 (() 2))))) ; => ((1 2) () (5 3 1) () (1 2))
(length (range (expt 10 20) (+ (expt 10 20) 3))) ; => 3
(list (reduce + 10 '(1 2)) (reduce append '((1) (2)) '(0)) (fold-right list 0 '(1 2))) ; => (13 (0 1 2) (1 (2 0)))
(sort '((1 a) (0 b) (1 c) (0 d)) (lambda (x y) (< (car x) (car y)))) ; => ((0 b) (0 d) (1 a) (1 c))
(list (sort-by car '((2 . a) (1 . b) (2 . c)) >) (sort-by - '(1 3 2))) ; => (((2 . a) (2 . c) (1 . b)) (3 2 1))
(unique (list 0 -0.0 "a" 'a '(1 (2)) '(1.0 (2)) (dict "a" 1 "b" 2) (dict "b" 2 "a" 1))) ; => (0 "a" a (1 (2)) (dict ("a" . 1) ("b" . 2)))
(sort '(1 "a")) ; error: evaluation: sort: expected all numbers or all strings
; ---
(define long (string-repeat "añ🌱" 100))
(list (string-length long) (string-ref long 200) (string-ref long -1) (substring long 127 131) (string-index long "🌱a")) ; => (300 "🌱" "🌱" "ñ🌱añ" 2)
(list (string-upcase "straße") (string-split " a\u00a0b ") (string-append nil #t '(1 "a") 1.0) (string-length 'abc)) ; => ("STRASSE" ("a" "b") "()#t(1 \"a\")1.0" 3)
(list "\u00e9\ud83c\udf31\d" #\( #\space (string-length "\r") #| a #| nested |# b |# #;(gone) #;#;1 2) ; => ("é🌱\\d" "(" " " 1)
(list (regex-match-all "^a|\bb" "aab b") (regex-match-all "x*" "ax") (regex-replace "(a)|b" "[\1]" "ab$") (regex-replace "\d" "$5" "1")) ; => (("a" "b") ("" "x" "") "[a][]$" "$5")
(regex-match "(?<=a)b" "ab") ; error: evaluation: RE2
; ---
(define d (reduce (lambda (d i) (dict-set d i i)) (range 40) (dict)))
(list (get d 39) (take (keys (dict-set (dict-remove d 0 1) 0 'back)) 2) (last (keys (dict-set (dict-remove d 0) 0 1))) (length d)) ; => (39 (2 3) 0 40)
(list (get (dict "a" 1 'a 2) 'a) (equal? (dict "a" 1 "b" 2) (dict "b" 2.0 "a" 1)) (dict)) ; => (2 #t (dict ))
(json-dump (dict 1 '() 'k (dict "é" nil))) ; => "{\n  \"1\": [],\n  \"k\": {\n    \"\\u00e9\": null\n  }\n}"
(json-dump (dict 1 1 "1" 2)) ; error: invalid-data: two keys would both be "1"
(json-parse "{\n  \"a\": [1,]\n}") ; error: invalid-data: line 2, column 11
(json-parse "[01]") ; error: invalid-data: line 1, column 3
(dict "a" 1 "a" 2) ; error: evaluation: the key "a" is given twice
; ---
(list (rb-agent "ada") (rb-soul "bo") (eq? (rb-state "agents.json") (rb-state "./agents.json"))) ; => ((dict ("karma" . 120) ("id" . "ada")) "(no soul file for bo)" #t)
(rb-soul "a.b") ; error: invalid-data: id
(rb-post "general" " " "body") ; error: evaluation: not blank
