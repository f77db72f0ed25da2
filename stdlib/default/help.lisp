(define-macro (help . name)
  "Prints how a name is used, with its docstring if it is your own.
   Example: (help take) => ()"
  (cond ((null? name) '(%help 'help))
        ((symbol? (car name)) `(%help ',(car name)))
        (else `(%help ,@name))))
