(define-macro (when test . body)
  "Evaluates the body if test is true, and otherwise gives nil.
   Example: (when (> 2 1) 'yes) => yes"
  `(if ,test (begin ,@body)))

(define-macro (unless test . body)
  "Evaluates the body if test is false, and otherwise gives nil.
   Example: (unless (> 2 1) 'no) => ()"
  `(if ,test nil (begin ,@body)))
