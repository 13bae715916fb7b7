;;;; The image's half of code-find-references: what SBCL's compiler recorded.

(in-package #:toolwright)

(defun caller-symbol (name)
  "The symbol of the definition that a function belongs to. NAME may be a method's or a local function's."
  (cond ((symbolp name) name)
        ((atom name) nil)
        ;; After :IN there may be a file's name instead.
        ((caller-symbol (second (member :in name))))
        ((eq (first name) 'lambda) nil)
        (t (caller-symbol (second name)))))

(defun recorded-uses (symbol)
  "A list of (type caller source)."
  (loop for (type finder name) in `(("call" sb-introspect:who-calls ,symbol)
                                    ("call" sb-introspect:who-calls (setf ,symbol))
                                    ("macro" sb-introspect:who-macroexpands ,symbol)
                                    ("reference" sb-introspect:who-references ,symbol)
                                    ("bind" sb-introspect:who-binds ,symbol)
                                    ("set" sb-introspect:who-sets ,symbol))
        nconc (loop for (caller . source) in (or-nil (funcall finder name))
                    collect (list type caller source))))

(defun cross-references (symbol project-only-p)
  (let ((seen (make-hash-table :test 'equal)))
    (loop for (type caller source) in (recorded-uses symbol)
          for pathname = (sb-introspect:definition-source-pathname source)
          for owner = (caller-symbol caller)
          for key = (list type caller pathname (first (sb-introspect:definition-source-form-path source)))
          when (and (or (not project-only-p) (null pathname) (in-project-p pathname))
                    (not (shiftf (gethash key seen) t)))
            collect (list :type type :caller (printed caller)
                          :caller-symbol (and owner (qualified-name owner))
                          :caller-name (and owner (symbol-name owner))
                          :definition (describe-source :function source)))))

(define-request "references"
  (multiple-value-bind (symbol foundp fields) (requested-symbol)
    (let ((*package* (find-package '#:cl-user)))
      (list* :xrefs (json-array (and foundp (cross-references symbol (param "project_only")))) fields))))
