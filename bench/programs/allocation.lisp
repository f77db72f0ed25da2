;; Short-lived nodes: a persistent search tree copies a path for each insertion.
(define (insert tree key)
  (cond ((null? tree) (list key '() '()))
        ((< key (car tree)) (list (car tree) (insert (cadr tree) key) (caddr tree)))
        (else (list (car tree) (cadr tree) (insert (caddr tree) key)))))
(define (total-depth tree depth)
  (if (null? tree)
      0
      (+ depth (total-depth (cadr tree) (+ depth 1)) (total-depth (caddr tree) (+ depth 1)))))
(define (grow size)
  (let next ((i 0) (key 1) (tree '()))
    (if (= i size)
        tree
        (next (+ i 1) (mod (* key 75) 65537) (insert tree key)))))
(println (total-depth (grow 30000) 1))
