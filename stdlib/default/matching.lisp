(define-macro (match value . clauses)
  "Evaluates the body of the first clause (pattern body...) that fits the value,
   and fails if none does. A pattern is a literal, quoted data, _, a variable, or
   a list of patterns with an optional dotted tail.
   Example: (match '(add 1 2) (('add a b) (+ a b)) (_ 0)) => 3"
  `(let ((subject ,value))
     (cond ,@(map %match-clause clauses)
           (else (%reject "match" "a value that some clause fits" subject)))))

(define (%match-clause clause)
  (unless (and (list? clause) (> (length clause) 1))
    (%reject "match" "a clause (pattern body...)" clause))
  (let ((pattern (if (eq? (car clause) 'else) '_ (car clause))))
    `((and ,@(%match-tests pattern 'subject))
      (let ,(%match-bindings pattern 'subject) ,@(cdr clause)))))

;; Both walk a pattern beside the expression for the part of the value it stands for.
(define (%match-tests pattern part)
  (cond ((member pattern '(... quasiquote unquote))
         (%reject "match" "a pattern such as ('tag x . rest)" pattern))
        ((%variable? pattern) '())
        ((%quoted? pattern) (%match-datum (cadr pattern) part))
        ((pair? pattern)
         `((pair? ,part)
           ,@(%match-tests (car pattern) `(car ,part))
           ,@(%match-tests (cdr pattern) `(cdr ,part))))
        (else (%match-datum (%literal pattern) part))))

(define (%match-bindings pattern part)
  (cond ((or (eq? pattern '_) (%quoted? pattern)) '())
        ((%variable? pattern) `((,pattern ,part)))
        ((pair? pattern)
         (append (%match-bindings (car pattern) `(car ,part))
                 (%match-bindings (cdr pattern)
                                  (if (symbol? (cdr pattern)) `(%rest ,part) `(cdr ,part)))))
        (else '())))

(define (%match-datum datum part)
  (if (null? datum) `((null? ,part)) `((equal? ,part ',datum))))

(define (%variable? pattern)
  (symbol? (%literal pattern)))

(define (%quoted? pattern)
  (and (list? pattern) (= (length pattern) 2) (eq? (car pattern) 'quote)))

;; An empty tail is the empty list, as it is for a rest parameter.
(define (%rest pair)
  (if (null? (cdr pair)) '() (cdr pair)))
