(define-macro (deftest name . body)
  "Defines a test, which lispy test runs in the globals as its file leaves them, and then undoes.
   Example: (deftest adding (assert-equal 3 (+ 1 2))) => ()"
  (unless (or (symbol? name) (string? name))
    (%reject "deftest" "the test's name" name))
  `(%register-test ,(->string name)
                   (let () (define (,(string->symbol (concat "test " name))) ,@body nil))))

(define (assert-equal want got)
  "Fails, and shows both, unless the values are equal?.
   Example: (assert-equal '(1 2) (range 1 3)) => ()"
  (unless (equal? want got)
    (raise (dict 'assert-equal (list want got)))))

(define-macro (assert-error form #!optional (part ""))
  "Fails unless the form does, with a message that has part in it. It gives the message.
   Example: (assert-error (car 5) \"a pair\") => \"car: expected a pair, got 5\""
  `(%expect-error ',form (try ,form (catch failure failure)) ,part))

(define (%expect-error form result part)
  (cond ((not (condition? result))
         (error (format "assert-error: ~s gave ~s, and no error" form result)))
        ((string-contains? (condition-message result) part)
         (condition-message result))
        (else
         (error (format "assert-error: expected a message with ~s, got ~s" part (condition-message result))))))
