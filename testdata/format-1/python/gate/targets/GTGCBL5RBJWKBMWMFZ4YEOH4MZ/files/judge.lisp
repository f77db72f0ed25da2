; A judge that a program writes for itself: run main.py, and keep its traceback.
; From this folder: lispy run --allow-python judge.lisp
(defun grant-key (candidate)
  (let ((result (eval (read-source "main.py"))))
    (if (condition? result) (cons candidate (traceback result))
        nil)))

(println (grant-key "ada"))
