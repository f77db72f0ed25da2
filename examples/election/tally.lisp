;; Instant runoff: the last option goes, until one has over half of the votes that are left.

(define (standings rankings)
  "Each (option votes), by votes and then by name."
  (let ((votes (frequencies (map car rankings))))
    (sort-by (lambda (entry) (list (- (second entry)) (first entry)))
             (map (lambda (option) (list option (get votes option 0)))
                  (unique (flatten rankings))))))

(define (without option rankings)
  (remove null? (map (lambda (ranking) (remove (partial equal? option) ranking)) rankings)))

(define (rounds rankings)
  "The standings of each round. The winner leads the last."
  (assert (pair? rankings) "no ballot counts")
  (match (standings rankings)
    (((_ votes) . _) :when (> (* 2 votes) (length rankings))
     (list (standings rankings)))
    (table
     (cons table (rounds (without (first (last table)) rankings))))))
