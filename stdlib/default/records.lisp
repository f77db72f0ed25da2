(define-macro (define-record-type type constructor predicate . fields)
  "Written (define-record-type point (make-point x y) point? (x point-x) (y point-y)).
   A record is a dict with a symbol for each field, and there are no setters.
   Example: (begin (define-record-type box (make-box x) box? (x unbox)) (unbox (make-box 1))) => 1"
  (unless (symbol? type) (%reject "define-record-type" "the name of the type" type))
  (let* ((fields (map %field fields))
         (names (map car fields))
         (header (if (symbol? constructor) (cons constructor names) constructor)))
    (unless (and (list? header) (pair? header) (every? (lambda (name) (member name names)) (cdr header)))
      (%reject "define-record-type" "a constructor (name field...) of the type's own fields" constructor))
    `(begin
       (define ,header
         (dict '<type> ',type
               ,@(append-map (lambda (name) `(',name ,(if (member name (cdr header)) (car (member name (cdr header))))))
                             names)))
       ,@(if predicate `((define (,predicate x) (%record? x ',type))) '())
       ,@(filter-map (lambda (field) (and (pair? (cdr field)) (%accessor type (car field) (cadr field))))
                     fields)
       nil)))

(define (%field field)
  (cond ((symbol? field) (list field))
        ((not (and (list? field) (<= 1 (length field) 3) (every? symbol? field)))
         (%reject "define-record-type" "a field (name accessor)" field))
        ((= (length field) 3)
         (%reject "define-record-type"
                  (concat "no setter, since data is immutable and (dict-set record '" (car field) " value) makes a changed copy")
                  field))
        (else field)))

(define (%accessor type name accessor)
  `(define (,accessor record)
     (if (%record? record ',type)
         (get record ',name nil)
         (%reject ,(->string accessor) ,(concat "a record of the type " type) record))))

(define (%record? x type)
  (and (dict? x) (eq? (get x '<type> #f) type)))
