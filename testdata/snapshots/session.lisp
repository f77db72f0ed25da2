;; One of everything that a snapshot holds. format-1.snapshot was made from this text, so neither may change.
(define data (list nil '() #t #f -7 2.5 (expt -3 99) "plain" "wíde" 'name '(1 . 2) (dict "a" 1 2 'b) (frequencies (range 12))))
(define shared (let ((xs (range 5))) (list xs xs)))
(define doubling (fold-left (lambda (x _) (list x x)) 1 (range 60)))

(define (make-account)
  (define balance 0)
  (define (deposit n) (set! balance (+ balance n)) balance)
  (dict "deposit" deposit "balance" (lambda () balance)))
(define account (make-account))
((get account "deposit") 5)

(define (make-walker)
  (define (even? n) (if (= n 0) 'even (odd? (- n 1))))
  (define (odd? n) (if (= n 0) 'odd (even? (- n 1))))
  even?)
(define parity (make-walker))

(define shadowed
  (let ((x 'outer))
    (let ()
      (when #f (define x 'inner))
      (lambda () x))))

(defmacro swap! (a b) (let ((held (gensym))) `(let ((,held ,a)) (set! ,a ,b) (set! ,b ,held))))
(define (unused) (let ((a 1) (b 2)) (swap! a b) (list a b)))
(define with-local-macro
  (let ((k 3))
    (defmacro times-k (x) `(* ,x ,k))
    (lambda (n) (times-k n))))

(define rate 2)
(defmacro scaled (x) (list '* x rate))
(define (price x) (scaled x))
(price 1)
(set! rate 50)
(defmacro note (x) 0)
(define quiet (let ((k 'local)) (lambda () (note k))))
(define (note x) x)

(define borrowed (list karma car partial (partial + 1) (scaler 10) (lambda (a . rest) rest)))
(define my-when when)
(define source (read-source "answer.lisp"))
(define gifts (eval (read-source "gifts.lisp")))
(define failure (try (try (error "inner" 1) (catch c (car 5))) (catch c c)))
(define (broken) (car data 1))
(random 100)

(define (probe)
  (list data (eq? (car shared) (cadr shared)) (eq? (car doubling) (cadr doubling))
        ((get account "deposit") 1) ((get account "balance")) (parity 10001) (price 2) (quiet) (shadowed) (with-local-macro 2)
        (let ((a 1) (b 2)) (swap! a b) (my-when a (list a b)))
        ((car borrowed) "ada") ((nth borrowed 3) 1) ((nth borrowed 4) 2) ((nth borrowed 5) 1 2) (eq? (cadr borrowed) car)
        (eval source) gifts (traceback failure) (condition-data (condition-cause failure))
        (car (traceback (eval '(broken)))) (random 1000000) (symbol? (gensym))))
'ready
