;; Litres for each person on each day. Whoever wrote the fourth forgot the pilot.
(define manifests
  (list (dict "botanist" 4 "medic" 3 "pilot" 3)
        (dict "botanist" 5 "medic" 3 "pilot" 2)
        (dict "botanist" 4 "medic" 2 "pilot" 3)
        (dict "botanist" 6 "medic" 3)))

(define (ration member day)
  (let ((litres (get (nth manifests day) member)))
    (or litres (error "no ration for the" member "on day" day))))
