;; Which ballots count: each voter's last one before the close.

(define (cast-at ballot)
  (time->seconds (get ballot "cast")))

(define (rankings election)
  (let ((closes (time->seconds (get election "closes"))))
    (->> (get election "ballots")
         (filter (lambda (ballot) (<= (cast-at ballot) closes)))
         (group-by (lambda (ballot) (get ballot "voter")))
         dict-values
         (map (lambda (own) (get (max-by cast-at own) "ranking"))))))
