(define (frame-function frame)
  "The name of a frame's function, as a symbol.
   Example: (frame-function '(tick \"colony.lisp\" 7 3)) => tick"
  (%frame-part "frame-function" frame 0))

(define (frame-file frame)
  "The file of a frame, relative to the root.
   Example: (frame-file '(tick \"colony.lisp\" 7 3)) => \"colony.lisp\""
  (%frame-part "frame-file" frame 1))

(define (frame-line frame)
  "The line of a frame, from 1.
   Example: (frame-line '(tick \"colony.lisp\" 7 3)) => 7"
  (%frame-part "frame-line" frame 2))

(define (frame-column frame)
  "The column of a frame, in code points from 1; 0 if it is unknown.
   Example: (frame-column '(tick \"colony.lisp\" 7 3)) => 3"
  (%frame-part "frame-column" frame 3))

(define (%frame-part caller frame index)
  (if (and (list? frame) (= (length frame) 4))
      (nth frame index)
      (%reject caller "a frame (function file line column)" frame)))

(define (format-traceback frames . style)
  "A traceback, or that of a condition, as text with a line for each frame. With
   the style 'python it is laid out as Python would, outermost first.
   Example: (format-traceback '((tick \"colony.lisp\" 7 3))) => \"  in tick at colony.lisp:7:3\""
  (let ((all (if (condition? frames) (traceback frames) frames))
        (name (if (null? style) "lispy" (->string (car style)))))
    (cond ((not (or (list? all) (null? all)))
           (%reject "format-traceback" "a list of frames" frames))
          ((= name "lispy") (string-join (map %lispy-frame all) "\n"))
          ((= name "python")
           (string-join `("Traceback (most recent call last):"
                          ,@(map %python-frame (reverse all))
                          ,@(if (condition? frames) (list (condition-message frames)) '()))
                        "\n"))
          (else (%reject "format-traceback" "the style 'lispy or 'python" (car style))))))

(define (%lispy-frame frame)
  (concat "  in " (frame-function frame) " at " (frame-file frame) ":" (frame-line frame)
          (if (= (frame-column frame) 0) "" (concat ":" (frame-column frame)))))

(define (%python-frame frame)
  (concat "  File \"" (frame-file frame) "\", line " (frame-line frame) ", in " (frame-function frame)))
