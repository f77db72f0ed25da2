(define-macro (while test . body)
  "Evaluates the body for as long as test is true, and gives nil.
   Example: (let ((i 0)) (while (< i 5) (set! i (+ i 1))) i) => 5"
  `(let again ()
     (if ,test (begin ,@body (again)))))

(define-macro (pipe value . steps)
  "Passes the value through the steps, as the last argument of each.
   Example: (pipe '(1 2 3) (filter odd?) sum) => 4"
  (if (null? steps)
      value
      `(let* ((piped ,value)
              ,@(map (lambda (step) `(piped ,(%piped step))) (drop-right steps 1)))
         ,(%piped (last steps)))))

(define (%piped step)
  (%placed (if (and (pair? step) (not (eq? (car step) 'lambda)))
               `(,@step piped)
               `(,step piped))
           step))

(define-macro (case key . clauses)
  "Evaluates the body of the first clause ((datum...) body...) that has a datum
   equal to key, or else that of (else body...).
   Example: (case (* 2 3) ((2 3 5) 'prime) ((4 6) 'composite)) => composite"
  `(let ((key ,key))
     (cond ,@(map %case-clause clauses))))

(define (%case-clause clause)
  (unless (and (list? clause) (> (length clause) 1))
    (%reject "case" "a clause ((datum...) body...)" clause))
  (let ((data (car clause)))
    (cond ((member data '(else otherwise t)) `(else ,@(cdr clause)))
          ((and (list? data) (= (length data) 2) (eq? (car data) 'quote))
           (%reject "case" "data without a quote mark, as in ((a b) body...)" clause))
          (else `((or ,@(map (lambda (datum) `(equal? key ',(%literal datum)))
                             (if (list? data) data (list data))))
                  ,@(cdr clause))))))

;; Among data, the names of the constants stand for their values.
(define (%literal datum)
  (cond ((eq? datum 'true) #t)
        ((eq? datum 'false) #f)
        ((eq? datum 'null) nil)
        (else datum)))
