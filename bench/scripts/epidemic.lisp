; Spreads an illness among people who meet in rooms, and counts the days of sickness.
(define seed 7)
(define (roll n)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo seed n))

(define (sick? person) (equal? (get person "state") "sick"))
(define (move person) (dict-set person "room" (roll 40)))

(define (live person sick-in-room)
  (let ((days (get person "days")))
    (cond ((> days 0) (dict-set person "days" (- days 1)))
          ((sick? person) (dict-merge person (dict "state" "immune" "days" 10)))
          ((< (roll 30) (get sick-in-room (get person "room") 0)) (dict-merge person (dict "state" "sick" "days" 5)))
          (else (dict-set person "state" "well")))))

(define people
  (map (lambda (i) (dict "state" (if (< i 20) "sick" "well") "days" (if (< i 20) 5 0) "room" 0)) (range 1000)))

(define sick-days 0)
(dotimes (day 400)
  (let* ((moved (map move people))
         (rooms (map (lambda (person) (get person "room")) (filter sick? moved)))
         (sick-in-room (frequencies rooms)))
    (set! sick-days (+ sick-days (length rooms)))
    (set! people (map (lambda (person) (live person sick-in-room)) moved))))
(println sick-days)
