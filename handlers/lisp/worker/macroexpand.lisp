;;;; lisp-macroexpand

(in-package #:toolwright)

(defconstant +most-head-steps+ 100)
(defconstant +most-walk-steps+ 1000)

(defun expand-head (form most)
  "The expansion, the number of steps, and whether it was stopped with a macro still at its head."
  (loop for steps from 0 below most
        do (multiple-value-bind (expansion expandedp) (macroexpand-1 form)
             (unless expandedp (return-from expand-head (values form steps nil)))
             (setf form expansion)))
  (values form most (and (> most 1) (macro-form-p form nil))))

(defun macro-form-p (form environment)
  (if (consp form)
      (and (symbolp (first form)) (macro-function (first form) environment) t)
      (and (symbolp form) (nth-value 1 (macroexpand-1 form environment)))))

(defun expand-throughout (form)
  "Like EXPAND-HEAD, for every subform. DEFUN stays, since its expansion would bury the body in SBCL's internals."
  (let* ((steps 0)
         (cappedp nil)
         (hook *macroexpand-hook*)
         (*macroexpand-hook* (lambda (expander form environment)
                               (incf steps)
                               (funcall hook expander form environment)))
         (sb-walker:*walk-form-expand-macros-p* t))
    (labels ((visit (form context environment)
               (declare (ignore context))
               (cond ((and (>= steps +most-walk-steps+) (consp form) (macro-form-p form environment))
                      (setf cappedp t)
                      (values form t))
                     ((typep form '(cons (eql defun) (cons t cons)))
                      (let ((walked (sb-walker:walk-form `(function (lambda ,@(cddr form))) environment #'visit)))
                        (values (list* 'defun (second form) (rest (second walked))) t)))
                     (t form))))
      (let ((expansion (sb-walker:walk-form form nil #'visit)))
        (values expansion steps cappedp)))))

(defun circular-p (form)
  "Whether FORM holds itself, as opposed to holding one part twice."
  (let ((states (make-hash-table :test 'eq)))
    (labels ((visit (object)
               (let ((opened '()))
                 (loop while (and (typep object '(or cons simple-vector)) (not (eq (gethash object states) :done)))
                       do (when (shiftf (gethash object states) :open) (return-from circular-p t))
                          (push object opened)
                          (if (consp object) (visit (pop object)) (map nil #'visit (shiftf object nil))))
                 (dolist (each opened) (setf (gethash each states) :done)))))
      (visit form)
      nil)))

(defun expansion-text (form limit)
  (let ((circlep (circular-p form)))
    (print-bounded (lambda (stream)
                     (write form :stream stream :pretty t :case :downcase :circle circlep
                                 :level (min (param "print_level") +deepest-print+) :length (param "print_length")))
                   form limit)))

(defun read-sole-form (text)
  (multiple-value-bind (form end)
      (handler-case (read-from-string text)
        (end-of-file () (error "The code ends before its form does. lisp-check-parens finds what is unbalanced.")))
    (when (let ((*read-suppress* t)) (not (eq text (read-from-string text nil text :start end))))
      (error "There is more than one form. Expand one at a time, or wrap them in progn with level all."))
    form))

(defun describe-expansion (text)
  (call-guarded
   (lambda ()
     (multiple-value-bind (expansion steps cappedp)
         (let ((form (read-sole-form text))
               (level (param "level")))
           (if (equal level "all")
               (expand-throughout form)
               (expand-head form (if (equal level "full") +most-head-steps+ 1))))
       (let* ((limit (min (param "max_output_length") +most-characters+))
              (printed (expansion-text expansion limit)))
         (list :printed printed :expanded (json-boolean (plusp steps)) :steps steps
               :steps-capped (json-boolean cappedp) :truncated (json-boolean (> (length printed) limit)) :error :null))))
   (lambda (condition)
     (list :printed :null :expanded :false :steps 0 :steps-capped :false :truncated :false
           :error (format nil "[~A] ~A" (type-name condition) (report-of condition))))))

(defun readtable-named (text)
  (let ((finder (and (find-package '#:named-readtables) (library-symbol '#:named-readtables '#:find-readtable))))
    (or (and finder
             (loop for package in (list (package-name *package*) "KEYWORD")
                   for name = (look-up (trim text) package)
                   thereis (and name (or-nil (funcall finder name)))))
        (refuse "no-readtable" "The image has no named readtable ~A. Call load-system for the system that defines it." text))))

(define-request "macroexpand"
  (let* ((*package* (or (package-named (param "package"))
                        (refuse "no-package" "~A" (no-package-message (param "package")))))
         (*readtable* (if (param "readtable") (readtable-named (param "readtable")) (or *readtable-for-loads* *readtable*))))
    (list :package (package-name *package*)
          :expansions (call-with-streams (lambda () (json-array (param "forms") #'describe-expansion))
                                         (make-broadcast-stream)))))
