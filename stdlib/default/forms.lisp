;; The analyzer turns some special forms into these.

(define-macro (%do bindings ending . body)
  `(let again ,(map (lambda (binding) (take binding 2)) bindings)
     (if ,(car ending)
         (begin ,@(cdr ending))
         (begin ,@body
                (again ,@(map (lambda (binding) (if (= (length binding) 3) (caddr binding) (car binding)))
                              bindings))))))

(define-macro (%cond-arrow clause . others)
  `(let ((found ,(car clause)))
     (if found
         (let ((receiver ,(caddr clause)))
           ,(%placed '(receiver found) clause))
         (cond ,@others))))

;; given holds the arguments after the required ones.
(define-macro (%optional given defaults rest . body)
  `(let* (,@(append-map (lambda (default)
                          `((,(car default) (if (pair? ,given) (car ,given) ,(cadr default)))
                            (,given (drop ,given 1))))
                        defaults)
          ,@(if rest `((,rest ,given)) '()))
     ,@body))
