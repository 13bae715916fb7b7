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
    (call-tracking-compilations (lambda () (asdf:load-system name)))))

(define-request "load-system"
  (let ((output (make-capture 20000 :slide))
        (notes '()))
    (setf *captures* (list :compiler-output output))
    (flet ((load-it ()
             (load-as-asked (param "system") (lambda (&rest members) (setf notes (append members notes))))))
      (let ((outcome (with-load-lock
                       (use-project-definitions (param "definitions"))
                       (call-with-streams (lambda () (attempt-load #'load-it)) output))))
        (append outcome notes (captured-output) (take-notices))))))
