;; A colony governor. The host calls (tick n) once for each tick, and (report) at the end.

(define (make-store level)
  (lambda (change)
    (set! level (clamp-to 0 capacity (+ level change)))
    level))

(define (clamp-to least most n) (max least (min most n)))

(defmacro once-in (ticks n . body)
  `(when (zero? (mod ,n ,ticks)) ,@body))

(define water (make-store 500))
(define food (make-store 500))
(define storms (dict))
(define log '())

(define (tick n)
  (let ((storm (random 20)))
    (dict-update! storms storm add1 0)
    (water (- (melt storm) 4))
    (food (if (> (water 0) 100) (- (random 7) 3) -1))
    (once-in 10 n
             (set! log (take (cons (string-append "tick " n ": water " (water 0)) log) 20)))))

(define (report)
  (dict "water" (water 0) "food" (food 0) "calm" (get storms 0) "latest" (car log)))
