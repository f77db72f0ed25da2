(partial grant-key "eve" (eval (quote (car 5))))
