(define-macro (match value . clauses)
  "Evaluates the body of the first clause (pattern [:when test] body...) that fits the
   value, and fails if none does. A pattern is a literal, quoted data, _, a variable,
   a list of patterns with an optional dotted tail, or (dict key pattern...), whose
   keys are literal or quoted, for a dict that has at least those keys.
   Example: (match '(add 1 2) (('add a b) :when (< a b) (+ a b)) (_ 0)) => 3"
  `(let ((subject ,value))
     (cond ,@(map %match-clause clauses)
           (else (%reject "match" "a value that some clause fits" subject)))))

(define (%match-clause clause)
  (unless (and (list? clause) (> (length clause) 1))
    (%reject "match" "a clause (pattern body...)" clause))
  (let* ((pattern (if (eq? (car clause) 'else) '_ (car clause)))
         (tests (%match-tests pattern 'subject))
         (bindings (%match-bindings pattern 'subject)))
    (cond ((not (and (eq? (cadr clause) ':when) (> (length clause) 2)))
           `((and ,@tests) (let ,bindings ,@(cdr clause))))
          ((= (length clause) 3) (%reject "match" "a clause (pattern :when test body...)" clause))
          (else `((and ,@tests (let ,bindings ,(caddr clause))) (let ,bindings ,@(cdddr clause)))))))

;; Both walk a pattern beside the expression for the part of the value it stands for.
(define (%match-tests pattern part)
  (if (%dict-pattern? pattern)
      `((dict? ,part)
        ,@(append-map (lambda (entry)
                        `((has-key? ,part ,(car entry))
                          ,@(%match-tests (cadr entry) `(get ,part ,(car entry) nil))))
                      (%entries (cdr pattern))))
      (%list-tests pattern part)))

(define (%list-tests pattern part)
  (cond ((member pattern '(... quasiquote unquote))
         (%reject "match" "a pattern such as ('tag x . rest)" pattern))
        ((%variable? pattern) '())
        ((%quoted? pattern) (%match-datum (cadr pattern) part))
        ((pair? pattern)
         `((pair? ,part)
           ,@(%match-tests (car pattern) `(car ,part))
           ,@(%list-tests (cdr pattern) `(cdr ,part))))
        (else (%match-datum (%literal pattern) part))))

(define (%match-bindings pattern part)
  (if (%dict-pattern? pattern)
      (append-map (lambda (entry) (%match-bindings (cadr entry) `(get ,part ,(car entry) nil)))
                  (%entries (cdr pattern)))
      (%list-bindings pattern part)))

(define (%list-bindings pattern part)
  (cond ((or (eq? pattern '_) (%quoted? pattern)) '())
        ((%variable? pattern) `((,pattern ,part)))
        ((pair? pattern)
         (append (%match-bindings (car pattern) `(car ,part))
                 (%list-bindings (cdr pattern)
                                 (if (symbol? (cdr pattern)) `(%rest ,part) `(cdr ,part)))))
        (else '())))

(define (%dict-pattern? pattern)
  (and (list? pattern)
       (odd? (length pattern))
       (> (length pattern) 1)
       (eq? (car pattern) 'dict)
       (every? (lambda (entry) (or (string? (car entry)) (integer? (car entry)) (%quoted? (car entry))))
               (%entries (cdr pattern)))))

(define (%entries items)
  (if (null? items) '() (cons (take items 2) (%entries (drop items 2)))))

(define (%match-datum datum part)
  (if (null? datum) `((null? ,part)) `((equal? ,part ',datum))))

(define (%variable? pattern)
  (symbol? (%literal pattern)))

(define (%quoted? pattern)
  (and (list? pattern) (= (length pattern) 2) (eq? (car pattern) 'quote)))

;; An empty tail is the empty list, as it is for a rest parameter.
(define (%rest pair)
  (if (null? (cdr pair)) '() (cdr pair)))
