;;;; What a piece of source text means in this image. Nothing here interns.

(in-package #:toolwright)

(defun object-key (object)
  "A string that is equal for EQL objects, or NIL for an object that no literal in a file can be."
  (typecase object
    (symbol (and (symbol-package object) (qualified-name object)))
    (rational (printed object))
    (character (format nil "character ~D" (char-code object)))))

(defun look-up (text package-name)
  "The symbol that TEXT names, a status, and the name and the package that were looked for."
  (multiple-value-bind (name prefix) (split-symbol-text text)
    (let* ((wanted (or prefix package-name "CL-USER"))
           ;; The given package may have a local nickname for the prefix.
           (*package* (or (and package-name (package-named package-name)) (find-package '#:cl-user)))
           (package (package-named wanted)))
      (multiple-value-bind (symbol status) (if package (find-symbol name package) (values nil nil))
        (values symbol (cond (status "found") (package "not_found") (t "package_not_found"))
                name (if package (package-name package) wanted))))))

(defun symbol-kind (symbol)
  (cond ((special-operator-p symbol) "special-operator")
        ((macro-function symbol) "macro")
        ((fboundp symbol) (if (typep (fdefinition symbol) 'generic-function) "generic-function" "function"))
        ((eq (sb-int:info :variable :kind symbol) :constant) "constant")
        ((or (boundp symbol) (eq (sb-int:info :variable :kind symbol) :special)) "variable")
        (t "unbound")))

(defun namesakes (name)
  "Without keywords and SBCL's internals, which are seldom what was meant."
  (remove-if (lambda (symbol)
               (let ((package (symbol-package symbol)))
                 (or (null package) (keywordp symbol)
                     (and (text-at-p "SB-" (package-name package) 0)
                          (eq (nth-value 1 (find-symbol name package)) :internal)))))
             (find-all-symbols name)))

(defun requested-symbol ()
  "The request's symbol, whether it exists, and the fields that say so. (setf name) stands for the name."
  (let* ((text (trim (param "symbol")))
         (text (if (eql 0 (search "(setf " text :test #'char-equal)) (string-right-trim ")" (subseq text 6)) text)))
    (multiple-value-bind (symbol status name package) (look-up (string-left-trim "#'" (trim text)) (param "package"))
      (let ((foundp (string= status "found")))
        (values symbol foundp
                (list :symbol-status status :lookup-name name :lookup-package package
                      :resolved-symbol (if foundp (qualified-name symbol) :null)
                      :symbol-kind (if foundp (symbol-kind symbol) :null)
                      :namesakes (json-array (and (not foundp) (first-few 5 (namesakes name))) #'qualified-name)))))))

(defun literal-text-p (text)
  "Whether TEXT is a character, an integer or a ratio, which the reader makes without interning."
  (or (text-at-p "#\\" text 0)
      (let* ((digits (subseq text (if (find (char text 0) "+-") 1 0)))
             (slash (position #\/ digits)))
        (every (lambda (part) (and (plusp (length part)) (every #'digit-char-p part)))
               (if slash (list (subseq digits 0 slash) (subseq digits (1+ slash))) (list digits))))))

(defun spelling-meaning (spelling)
  (let ((text (param "text" spelling)))
    (if (literal-text-p text)
        (list :key (or (or-nil (object-key (with-standard-io-syntax (read-from-string text)))) :null))
        (multiple-value-bind (symbol status name package) (look-up text (param "package" spelling))
          (declare (ignore name))
          (list :key (or (and (string= status "found") (object-key symbol)) :null)
                :missing-package (and (string= status "package_not_found") package))))))

(define-request "meanings"
  (json-array (param "spellings") #'spelling-meaning))
