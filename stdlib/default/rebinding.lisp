(define-macro (dict-set! variable key value . more)
  "Sets the variable to (dict-set variable key value...). Dicts are immutable, so
   whoever else holds the old one sees no change.
   Example: (let ((d (dict))) (dict-set! d 'a 1) d) => (dict (a . 1))"
  (%rebinding "dict-set" variable `(dict-set ,variable ,key ,value ,@more)))

(define-macro (dict-update! variable key f . default)
  "Sets the variable to (dict-update variable key f default).
   Example: (let ((d (dict))) (dict-update! d 'n add1 0) d) => (dict (n . 1))"
  (%rebinding "dict-update" variable `(dict-update ,variable ,key ,f ,@default)))

(define (%rebinding pure variable form)
  (unless (symbol? variable)
    (%reject (concat pure "!") (concat "a variable to rebind (or else use the result of " pure ")") variable))
  `(set! ,variable ,form))
