;; A ranked-choice tally. From the repository's root:
;;   lispy examples/election/main.lisp --state-dir examples/election/state

(require "ballots.lisp")
(require "tally.lisp")
(require "report.lisp")

(define election (rb-state "election.json"))

(print-report (get election "question") (rounds (rankings election)))
