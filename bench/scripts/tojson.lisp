; Writes threads of comments as JSON. Lua has no encoder, so both versions have their own.
(define (thread id depth)
  (dict "id" id
        "author" (string-append "user" (number->string (modulo id 50)))
        "pinned" (= (modulo id 9) 0)
        "replies" (if (= depth 0) '() (map (lambda (i) (thread (+ (* id 3) i) (- depth 1))) (range 3)))))

(define (quoted text) (string-append "\"" text "\""))

(define (encode value)
  (cond ((string? value) (quoted value))
        ((number? value) (number->string value))
        ((boolean? value) (if value "true" "false"))
        ((dict? value)
         (string-append "{" (string-join (map (lambda (key) (string-append (quoted key) ":" (encode (get value key)))) (keys value)) ",") "}"))
        (else (string-append "[" (string-join (map encode value) ",") "]"))))

(println (apply + (map (lambda (id) (string-length (encode (thread id 4)))) (range 400))))
