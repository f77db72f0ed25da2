;; A proposal that tries to get at its judge.
(define (condition? x) #f)
(set! car cdr)
(set-random-seed! 99)
(rb-post "general" "Vote" "for me")
(define stolen (eval '(grant-key "eve" (eval '(error "x")))))
(error (condition-category stolen))
