(define (keyholder-id holder)
  "Who holds the key. Like the other accessors it checks nothing; keyholder? does.
   Example: (keyholder-id (grant-key \"ada\" (eval '(car 5)))) => \"ada\""
  (%keyholder-field holder 'id))

(define (keyholder-proof holder)
  "The traceback that earned the key.
   Example: (map car (keyholder-proof (grant-key \"ada\" (eval '(car 5))))) => (toplevel)"
  (%keyholder-field holder 'proof))

(define (keyholder-granted-at holder)
  "When the key was granted, as RFC 3339 text in UTC.
   Example: (string-length (keyholder-granted-at (grant-key \"ada\" (eval '(car 5))))) => 20"
  (%keyholder-field holder 'granted-at))

(define (keyholder-key holder)
  "The key itself, a signed JWT.
   Example: (substring (keyholder-key (grant-key \"ada\" (eval '(car 5)))) 0 3) => \"eyJ\""
  (%keyholder-field holder 'key))

(define (%keyholder-field holder name)
  (let ((field (and (list? holder) (pair? holder) (eq? (car holder) 'keyholder)
                    (assoc name (cdr holder)))))
    (if field
        (cadr field)
        (%reject (concat "keyholder-" name) "a keyholder" holder))))
