;;;; repl-eval

(in-package #:toolwright)

(defun imbalance (code)
  "An error context if CODE's delimiters do not match. Other faults are left for the real read to find."
  (handler-case
      (with-input-from-string (in code)
        (let ((*read-suppress* t) (*read-eval* nil))
          (loop for char = (peek-char t in nil)
                while char
                do (case char
                     (#\; (read-line in nil))
                     (#\) (return (error-context "READER-ERROR"
                                                 (format nil "Line ~D has a closing parenthesis too many. Nothing was evaluated."
                                                         (line-at code (file-position in))))))
                     (t (read in nil))))))
    (end-of-file ()
      (error-context "END-OF-FILE" "The code ends inside a list, a string or a comment. Nothing was evaluated."))
    (storage-condition ()
      (error-context "READER-ERROR" "The code is nested too deeply to read. Nothing was evaluated."))
    (error () nil)))

(defun eval-with-history (form)
  "A list of FORM's values. Like the standard's REPL, this sets *, / and + and their elders."
  (setf - form)
  (let ((values (multiple-value-list (eval form))))
    (shiftf +++ ++ + form)
    (shiftf /// // / values)
    (shiftf *** ** * (first values))
    values))

(defun evaluate-forms (code)
  "The last form's values, or NIL and an error context. Each form is read after the one before it has run, so
that it can use a package which that one made."
  (let ((in (make-string-input-stream code))
        (values '(nil)))
    (flet ((attempt (function framesp)
             (multiple-value-bind (result failure) (call-trapping function :framesp framesp)
               (if failure (return-from evaluate-forms (values nil failure)) result))))
      (loop for form = (attempt (lambda ()
                                  (let ((*read-eval* (and *read-eval* (not (param "safe_read")))))
                                    (read in nil in)))
                                nil)
            until (eq form in)
            do (setf values (attempt (lambda () (eval-with-history form)) t))))
    values))

(defconstant +most-values+ 100)

(defun print-value (value limit)
  (printed value :limit (min limit +most-characters+) :pretty (consp value)
                 :level (param "print_level") :length (param "print_length")))

(defun describe-values (values limit)
  (let* ((value (first values))
         (id (object-id value))
         (shown (first-few +most-values+ values)))
    (list :value (print-value value limit)
          :value-count (and (/= (length values) 1) (length values))
          :values (and (rest values)
                       (json-array shown (lambda (each)
                                           (list :value (print-value each (ceiling (min limit +most-characters+) (length shown)))
                                                 :object-id (if (eq each value) id (object-id each))))))
          :result-object-id id
          :result-preview (and id (param "include_result_preview")
                               (or-nil (inspection value id (param "preview_max_depth")
                                                   (param "preview_max_elements")))))))

(defun evaluate (code package-name limit)
  (let* ((package (package-named package-name))
         (refusal (if package (imbalance code) (error-context "PACKAGE-ERROR" (no-package-message package-name)))))
    (if refusal
        (list :error-context refusal)
        (let ((*package* package))
          (multiple-value-bind (values failure) (evaluate-forms code)
            (if failure (list :error-context failure) (describe-values values limit)))))))

(define-request "eval"
  (let* ((limit (param "max_output_length"))
         (output (make-capture limit))
         (errors (make-capture limit)))
    (setf *captures* (list :stdout output :stderr errors))
    (append (call-with-streams (lambda () (evaluate (or (param "code") "") (or (param "package") "CL-USER") limit))
                               output :errors errors)
            (captured-output)
            (take-notices))))
