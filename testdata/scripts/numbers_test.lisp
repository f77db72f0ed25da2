(+ 9223372036854775807 1) ; => 9223372036854775808
(define (ops a b) (list (+ a b) (- a b) (* a b) (// a b) (mod a b) (quotient a b)))
(ops -7 2) ; => (-5 -9 -14 -4 1 -3)
(ops 7 -2) ; => (5 9 -14 -4 -1 -3)
(ops -9223372036854775808 -1) ; => (-9223372036854775809 -9223372036854775807 9223372036854775808 9223372036854775808 0 9223372036854775808)
(ops -7.5 2) ; => (-5.5 -9.5 -15.0 -4.0 0.5 -3.0)
(list (mod 4.0 -2) (// 0.0 -1) (// 1 0.1) (- 0.0) (+ -0.0)) ; => (-0.0 -0.0 9.0 -0.0 0.0)
(list (/ (expt 10 400) (expt 10 398)) (/ 9007199254740993 3) (/ 1 3)) ; => (100.0 3002399751580331.0 0.3333333333333333)
(list (= 9007199254740993 9007199254740992.0) (< 9007199254740992.0 9007199254740993) (> (expt 10 400) 1e308)) ; => (#f #t #t)
(list 1e16 1e15 0.0001 0.00001 1.5e300 -0.0 1_000 +5 .5 5.) ; => (1e+16 1000000000000000.0 0.0001 1e-05 1.5e+300 -0.0 1000 5 0.5 5.0)
(list (round 0.5) (round 1.5) (round -2.5) (round 2.675 2) (round 1250 -2) (round 1350.0 -2) (round 7 3)) ; => (0 2 -2 2.67 1200 1400.0 7)
(list (floor 1e30) (ceil -0.5)) ; => (1000000000000000019884624838656 0)
(list (expt 0 0) (expt -1 (expt 10 30)) (expt 2 -1) (expt 10 -2) (expt -2.0 3) (expt 4 0.5)) ; => (1 1 0.5 0.01 -8.0 2.0)
(list (sin 1e22) (cos 1e300) (exp 0) (ln 1)) ; => (-0.8522008497671888 -0.5753861119575491 1.0 0.0)
(list (max 1 1.0) (min '(2 1.5)) (mean '(1 2 6)) (< "a" "b" "c")) ; => (1 1.5 3.0 #t)
(* 1e308 10) ; error: evaluation: *: the result is too large for a float
(+ (expt 10 400) 1.0) ; error: evaluation: is too large for a float
(sqrt -1) ; error: evaluation: sqrt: the result is not a real number
(mod 1 0) ; error: evaluation: mod: division by zero
(expt 0 -1) ; error: evaluation: division by zero
(< 1 "a") ; error: evaluation: <: expected a number for argument 2 (b), got "a"
(sum '(1 a)) ; error: evaluation: sum: expected a list of numbers, but it has a
