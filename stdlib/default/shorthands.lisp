(define-macro (assert test . message)
  "Fails unless test is true, and otherwise gives nil. The message is as for error,
   and by default shows the test.
   Example: (try (assert (= 1 2)) (catch c (condition-message c))) => \"assertion failed: (= 1 2)\""
  `(if ,test
       nil
       (error ,@(if (null? message) `("assertion failed:" ',test) message))))

(define-macro (when-let bindings . body)
  "Binds each (name value) in turn, and evaluates the body if all are true.
   Otherwise it gives nil.
   Example: (when-let ((n (find even? '(1 2)))) (* n 10)) => 20"
  (fold-right (lambda (binding inner)
                (unless (%binding? binding)
                  (%reject "when-let" "bindings, as in (when-let ((name value)) body...)" bindings))
                `(let (,binding) (if ,(car binding) ,inner)))
              `(begin ,@body)
              (if (and (list? bindings) (not (%binding? bindings))) bindings (list bindings))))

(define (%binding? form)
  (and (list? form) (= (length form) 2) (symbol? (car form))))

(define-macro (dolist binding . body)
  "Written (dolist (x xs [result]) body...). Evaluates the body with x bound to each
   item, and gives result, or nil.
   Example: (let ((total 0)) (dolist (n '(1 2) total) (set! total (+ total n)))) => 3"
  (unless (and (list? binding) (<= 2 (length binding) 3) (symbol? (car binding)))
    (%reject "dolist" "(name list), as in (dolist (x xs) body...)" binding))
  `(let ((items ,(cadr binding)))
     (if (or (list? items) (null? items)) nil (%reject "dolist" "a list" items))
     (let again ((items items))
       (if (pair? items)
           (let ((,(car binding) (car items))) ,@body (again (cdr items)))
           ,(nth binding 2)))))

(define-macro (-> value . steps)
  "Passes the value through the steps, as the first argument of each.
   Example: (-> (dict) (dict-set 'n 5) (get 'n) (- 1)) => 4"
  `(pipe ,value ,@(map %threaded-first steps)))

;; pipe adds the value at the end of a step, so this step takes it from there.
(define (%threaded-first step)
  (if (and (list? step) (pair? step) (not (eq? (car step) 'lambda)))
      (%placed `(%with-last-first ,step) step)
      step))

(define-macro (%with-last-first step value)
  (%placed `(,(car step) ,value ,@(cdr step)) step))

(define-macro (->> value . steps)
  "Passes the value through the steps, as the last argument of each. It is pipe.
   Example: (->> '(1 2 3) (filter odd?) sum) => 4"
  `(pipe ,value ,@steps))
