;; A dict of records, read and updated. The peers update theirs in place.
(define names (map (lambda (i) (string-append "account-" (number->string i))) (range 500)))
(define (deposit accounts name amount)
  (let ((account (get accounts name)))
    (dict-set accounts name
              (if account
                  (dict-set account
                            "balance" (+ (get account "balance") amount)
                            "deposits" (+ (get account "deposits") 1))
                  (make-dict "balance" amount "deposits" 1)))))
(define (pay-day accounts day)
  (reduce (lambda (accounts name) (deposit accounts name (mod (* day (string-length name)) 13)))
          names
          accounts))
(define (worth total account)
  (+ total (get account "balance") (get account "deposits")))
(println (reduce worth (values (reduce pay-day (range 700) (make-dict))) 0))
