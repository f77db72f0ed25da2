(define-macro (dotimes count . body)
  "Evaluates the body count times, and gives nil. Written (dotimes (i n) body...),
   it also binds i to 0, 1 and so on; but (i n) is a call if i is a procedure of the
   program's, or one of the library's that the body does not use as a variable.
   Example: (let ((total 0)) (dotimes (i 4) (set! total (+ total i))) total) => 6"
  (let ((meaning (if (and (list? count) (= (length count) 2) (symbol? (car count)))
                     (%meaning (car count) body)
                     'operator)))
    (cond ((eq? meaning 'operator) (%counting 'index count body))
          ((eq? meaning 'other) (%counting (car count) (cadr count) body))
          ;; A local variable: only its value tells a call from a binding.
          (else
           (let ((name (car count)))
             `(let ((called (and (procedure? ,name) ,name)))
                ,(%counting 'index
                            `((or called identity) ,(cadr count))
                            `((let ((,name (or called index))) nil ,@body)))))))))

(define (%counting index count body)
  `(let ((end ,count))
     (if (integer? end) nil (%expect-count end))
     (let again ((,index 0))
       (if (< ,index end)
           (begin ,@body (again (+ ,index 1)))))))
