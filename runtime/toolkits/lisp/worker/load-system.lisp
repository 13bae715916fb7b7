;;;; load-system

(in-package #:toolwright)

(defun clear-compiled-files (name)
  "Returns how many were deleted, and the system that they belong to."
  (let* ((system (locate-system name))
         (inferredp (typep system 'asdf:package-inferred-system)))
    ;; The subsystems of a package-inferred system are registered only as they are looked for.
    (when inferredp (dependency-closure (list system)))
    (values (delete-compiled-files (if inferredp (family-of name) (list system)) (constantly t))
            (if inferredp (asdf:primary-system-name name) name))))

(defun direct-dependencies (system)
  "Those that can be found. This reads definitions, and loads no system."
  (loop for spec in (append (asdf:system-defsystem-depends-on system) (asdf:system-depends-on system))
        for dependency = (or-nil (asdf/find-component:resolve-dependency-spec system spec))
        when (typep dependency 'asdf:system)
          collect dependency))

(defun dependency-closure (systems &optional (dependencies #'direct-dependencies))
  "SYSTEMS and all that they depend on, nearest first."
  ;; Within one session, ASDF looks for each system only once.
  (asdf/session:with-asdf-session ()
    (let ((found (copy-list systems)))
      (loop for tail = found then (rest tail)
            while tail
            do (dolist (next (funcall dependencies (first tail)))
                 (unless (member next found)
                   (nconc tail (list next)))))
      found)))

(defun load-as-asked (name note)
  "NOTE is called with members for the result as they become known, since the load may fail afterwards."
  (let ((before (or-nil (asdf:system-source-file (asdf:registered-system (asdf:primary-system-name name)))))
        (doubtful (delete-doubtful-files name)))
    (funcall note :same-second-fasls-deleted (and (plusp doubtful) doubtful))
    (when (param "force") (forget-system name))
    (locate-system name)
    (let ((file (definition-file name)))
      (when (and (in-project-p file) (not (equal file before)))
        (funcall note :auto-discovered-asd (native-path file))))
    (when (param "clear_fasls")
      (multiple-value-bind (count owner) (clear-compiled-files name)
        (funcall note :fasls-deleted count :fasls-cleared-from owner)))
    (asdf:load-system name)))

(define-request "load-system"
  (let ((output (make-capture 20000 :slide))
        (notes '()))
    (setf *captures* (list :compiler-output output))
    (flet ((load-it ()
             (load-as-asked (param "system") (lambda (&rest members) (setf notes (append members notes))))))
      (let ((outcome (with-load-lock
                       (use-project-definitions (param "definitions"))
                       (call-with-streams (lambda () (attempt-load #'load-it)) output))))
        (append outcome notes (captured-output))))))
