;; A small colony that does not last its week. This is the gate's target.
(load "supplies.lisp")

(define crew '("botanist" "medic" "pilot"))

(define (tick day stores)
  "One day: everyone drinks, and what is left is tomorrow's stores."
  (let ((drunk (sum (map (lambda (member) (ration member day)) crew))))
    (println "day" day "water" (- stores drunk))
    (- stores drunk)))

(define (simulate days)
  (let live ((day 0) (stores 100))
    (if (= day days)
        stores
        (live (+ day 1) (tick day stores)))))

(simulate 7)
