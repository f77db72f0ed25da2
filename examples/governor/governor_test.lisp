;; go test runs these with the host's own melt and capacity.

(load "governor.lisp")

(melt 4) ; => 7

(deftest a-store-holds-no-more-than-its-capacity
  (assert-equal capacity (water 5000)))

(deftest each-test-starts-afresh
  (assert-equal 500 (water 0))
  (assert-error (report) "expected a pair"))

(deftest every-tenth-tick-is-logged
  (dotimes (n 25) (tick n))
  (assert-equal 3 (length log)))
