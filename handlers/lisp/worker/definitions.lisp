;;;; code-find and code-describe. Neither interns, evaluates or finalises anything.

(in-package #:toolwright)

(defparameter *definition-kinds*
  '(:macro :generic-function :function :structure :condition :class :constant :variable :symbol-macro :type
    :method :setf-expander :compiler-macro)
  "In the order in which a symbol's definitions are preferred.")

(defconstant +most-definitions+ 50)

(defun load-time-of (pathname)
  "ASDF's stamp for the load of a file. SBCL records a file's date for functions alone."
  (loop for system in (known-systems)
        for file = (find pathname (source-files system) :key #'asdf:component-pathname :test #'equal)
        when file
          return (asdf/action:component-operation-time (asdf:make-operation 'asdf:load-op) file)))

(defun describe-source (kind source)
  (let* ((pathname (sb-introspect:definition-source-pathname source))
         (written (and pathname (or-nil (file-write-date pathname))))
         (compiled (sb-introspect:definition-source-file-write-date source)))
    (list :kind (string-downcase kind)
          :detail (and (eq kind :method) (printed (sb-introspect::definition-source-description source)))
          :path (or (and pathname (native-path pathname)) :null)
          :line (or (and written
                         (form-line pathname :offset (sb-introspect:definition-source-character-offset source)
                                             :number (first (sb-introspect:definition-source-form-path source))))
                    :null)
          :missing (and pathname (not written))
          ;; A packager's copy of SBCL's own sources has dates of its own.
          :stale (and written (not (typep pathname 'logical-pathname))
                      (if compiled (/= written compiled) (or-nil (> written (load-time-of pathname))))))))

(defun definitions-of (name &optional (kinds *definition-kinds*))
  "Those that have a file come first."
  (let ((found (loop for kind in kinds
                     nconc (loop for source in (or-nil (sb-introspect:find-definition-sources-by-name name kind))
                                 collect (cons kind source)))))
    (loop for (kind . source)
            in (stable-sort found #'< :key (lambda (each) (if (sb-introspect:definition-source-pathname (cdr each)) 0 1)))
          repeat +most-definitions+
          collect (describe-source kind source))))

(defun refuse-undefined (name)
  (refuse "not-defined" "~A names no function, macro, variable or class. Load the system that defines it, or name its package."
          (printed name)))

(defun slot-names (class)
  "From the direct slots, since a class that is not finalised has no effective ones."
  (and (not (eq (symbol-package-of (class-name class)) (find-package '#:cl)))
       (remove-duplicates (append (mapcan (lambda (super) (copy-list (slot-names super)))
                                          (sb-mop:class-direct-superclasses class))
                                  (mapcar #'sb-mop:slot-definition-name (sb-mop:class-direct-slots class)))
                          :from-end t)))

(defun class-type (class)
  (typecase class
    (structure-class "structure")
    (sb-pcl::condition-class "condition")
    (t "class")))

(defun meaning-of (name)
  "The type, the argument list, the documentation, and the kinds of definition to look for."
  (let ((class (and (symbolp name) (find-class name nil))))
    (cond ((and (symbolp name) (or (macro-function name) (special-operator-p name)))
           (values (if (special-operator-p name) "special-operator" "macro")
                   (lambda-list-text name) (documentation name 'function) '(:macro)))
          ((fboundp name)
           (values (if (typep (fdefinition name) 'generic-function) "generic-function" "function")
                   (lambda-list-text (fdefinition name)) (documentation name 'function)
                   '(:generic-function :function :method)))
          (class
           (values (class-type class) (format nil "(~{~A~^ ~})" (mapcar #'symbol-name (slot-names class)))
                   (documentation name 'type) '(:structure :condition :class)))
          ((and (symbolp name) (or (boundp name) (eq (sb-int:info :variable :kind name) :special)))
           (values "variable" nil (documentation name 'variable) '(:constant :variable)))
          (t (refuse-undefined name)))))

(define-request "find"
  (let* ((name (existing-name (param "symbol") (param "package")))
         (*package* (find-package '#:cl-user)))
    (list :name (printed name) :definitions (json-array (or (definitions-of name) (refuse-undefined name))))))

(define-request "describe"
  (let* ((name (existing-name (param "symbol") (param "package")))
         (*package* (find-package '#:cl-user)))
    (multiple-value-bind (type arglist documentation kinds) (meaning-of name)
      (list :name (printed name) :type type :arglist (or arglist :null)
            :documentation (if documentation (shorten-middle documentation 20000) :null)
            :definition (first (definitions-of name kinds))))))
