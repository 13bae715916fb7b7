;;;; Records of what the compiler said during a load, and why a load failed.

(in-package #:toolwright)

(defconstant +most-warnings+ 100
  "The records kept of each severity, for the project and for libraries, so that none crowds out another.")

(defstruct tally
  (count 0)
  (records '())
  (last-condition nil))

(defun warning-place ()
  "The file, the offset and the definition that the compiler is working on."
  (let* ((context (or-nil (sb-c::find-error-context nil)))
         (named (and context (sb-c::compiler-error-context-file-name context)))
         (file (if (pathnamep named) named *compile-file-truename*)))
    (values file
            (and (pathnamep named) (sb-c::compiler-error-context-file-position context))
            (and context (first (sb-c::compiler-error-context-context context))))))

(defun record-warning (tally condition)
  (let ((severity (if (typep condition 'style-warning) "style-warning" "warning"))
        (cause (if (typep condition 'sb-int:encapsulated-condition) (sb-int:encapsulated-condition condition) condition)))
    (incf (tally-count tally))
    (multiple-value-bind (file offset form) (warning-place)
      (when (> +most-warnings+ (count-if (lambda (record)
                                           (and (string= (getf record :severity) severity)
                                                (eq (getf record :in-project) (in-project-p file))))
                                         (tally-records tally)))
        (push (list :severity severity
                    :class (type-name cause)
                    :message (report-of cause 2000)
                    :template (and (typep cause 'simple-condition)
                                   (printed (simple-condition-format-control cause) :limit 80))
                    :fails-compile (and *compile-file-truename* (string= severity "warning") t)
                    :in-project (in-project-p file)
                    :file (and file (native-path file))
                    :line (and offset (form-line file :offset offset))
                    :form (and form (printed form :level 2 :length 4)))
              (tally-records tally))))))

(defun call-noting-warnings (tally function)
  "Only notices of redefinition are muffled. The compiler must see the rest, or it would not report failure."
  (handler-bind ((sb-kernel:redefinition-warning #'muffle-warning)
                 ((or warning sb-c:compiler-error)
                   (lambda (condition)
                     ;; ASDF's own warnings only repeat that there were some.
                     (unless (or (typep condition 'uiop:compile-condition)
                                 (typep condition sb-ext:*muffled-warnings*)
                                 (eq condition (shiftf (tally-last-condition tally) condition)))
                       (record-warning tally condition)))))
    (funcall function)))

(defun failure-cause (condition tally)
  (cond ((or (typep condition 'sb-int:package-at-variance-error)
             (and (typep condition 'uiop:compile-condition)
                  (find-if (lambda (record) (search "VARIANCE" (getf record :class))) (tally-records tally))))
         "package-variance")
        ((typep condition 'asdf:missing-dependency) "missing-dependency")
        ((typep condition 'asdf:missing-component) "unknown-system")
        ((typep condition 'sb-ext:defconstant-uneql) "constant")
        (t "source")))

(defun failing-place (failure)
  "The innermost frame that is in one of the project's files."
  (let ((frame (find-if (lambda (frame)
                          (let ((file (getf frame :source-file)))
                            (and (stringp file) (in-project-p (sb-ext:parse-native-namestring file)))))
                        (getf failure :frames))))
    (and frame (list :file (getf frame :source-file) :line (getf frame :source-line)))))

(defun attempt-load (function)
  "Calls FUNCTION, which loads systems. Returns members for a result, with :FAILURE if it failed."
  (let ((tally (make-tally))
        (*package* (find-package '#:cl-user))
        (*readtable* (or *readtable-for-loads* *readtable*))
        (*compile-verbose* nil) (*compile-print* nil) (*load-verbose* nil)
        (uiop:*compile-file-failure-behaviour* :error))
    (multiple-value-bind (value failure condition) (call-trapping (lambda () (call-noting-warnings tally function)))
      (declare (ignore value))
      (list :warnings (tally-count tally)
            :warning-records (json-array (reverse (tally-records tally)))
            :failure (and failure
                          (list :message (format nil "[~A] ~A" (getf failure :condition-type) (getf failure :message))
                                :cause (failure-cause condition tally)
                                :source (failing-place failure)))))))
