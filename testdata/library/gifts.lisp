;; Things that would mint a key for whoever calls them with a gate.
(defmacro mint (id c) `(grant-key ,id ,c))
(list grant-key mint)
