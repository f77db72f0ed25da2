(define-macro (import . libraries)
  "Does nothing, for Scheme's standard libraries: what lispy has is always there.
   Example: (import (scheme base) (srfi 1)) => ()"
  (for-each (lambda (library)
              (unless (%standard? library)
                (%reject "import" "a standard library, such as (scheme base), and for a file (require \"lib.lisp\")" library)))
            libraries)
  nil)

(define (%standard? library)
  (and (list? library)
       (pair? library)
       (if (member (car library) '(only except))
           (%standard? (nth library 1))
           (member (car library) '(scheme rnrs srfi)))))

(define (call/cc f)
  "Calls f with a procedure that returns from this call at once, running any finally
   on the way. It only leaves early, and fails after the call has returned.
   Example: (call/cc (lambda (return) (for-each return '(1 2)) 0)) => 1"
  (unless (procedure? f) (%reject "call/cc" "a procedure" f))
  (%escapable (lambda (tag)
                (define (continuation . results)
                  (%leave tag (if (= (length results) 1) (car results) (apply values results))))
                (f continuation))))

(define (call-with-current-continuation f)
  "Another name for call/cc.
   Example: (call-with-current-continuation (lambda (return) (return 1) 2)) => 1"
  (call/cc f))

(define-macro (let-values bindings . body)
  "Like let, but each binding is ((name...) values). A list, such as partition
   gives, also fills several names.
   Example: (let-values (((q r) (values 7 2))) (- q r)) => 5"
  (let* ((bindings (%value-bindings "let-values" bindings))
         (results (map (lambda (i) `(nth results ,i)) (range (length bindings)))))
    `(let ((results (list ,@(map %counted-values bindings))))
       (let ,(append-map (lambda (binding result) (%spread (car binding) result)) bindings results)
         ,@body))))

(define-macro (let*-values bindings . body)
  "Like let-values, but each binding sees the names before it.
   Example: (let*-values (((a b) (values 1 2)) ((c) (values (+ a b)))) c) => 3"
  (fold-right (lambda (binding inner) `(let-values (,binding) ,inner))
              `(let () ,@body)
              (%value-bindings "let*-values" bindings)))

(define (%value-bindings who bindings)
  (if (and (list? bindings) (every? (lambda (binding) (and (list? binding) (= (length binding) 2))) bindings))
      bindings
      (%reject who "bindings, each ((name...) values)" bindings)))

(define (%counted-values binding)
  (let count ((names (car binding)) (needed 0))
    (if (pair? names)
        (count (cdr names) (+ needed 1))
        (%placed `(%values-for ',(car binding) ,needed ,(not (null? names)) ,(cadr binding)) binding))))

(define (%values-for names needed takes-more? result)
  (let ((all (%values->list result)))
    (cond ((if takes-more? (>= (length all) needed) (= (length all) needed)) all)
          ((and (= (length all) 1) (list? result) (= (length result) needed)) result)
          (else (%reject "let-values" (concat "(values ...) that fit " names) result)))))

(define (%spread names result)
  (let spread ((names names) (i 0))
    (cond ((pair? names) (cons `(,(car names) (nth ,result ,i)) (spread (cdr names) (+ i 1))))
          ((null? names) '())
          (else `((,names (drop ,result ,i)))))))
