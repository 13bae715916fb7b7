;;;; The adapter for Rove. It counts tests, and runs each inside its package's suite, so that hooks apply.

(in-package #:toolwright)

(defun rove-suite (name)
  (library-symbol '#:rove/core/suite/package name))

(defun rove-result (name)
  (library-symbol '#:rove/core/result name))

(defun rove-tests-of (suite)
  (funcall (rove-suite '#:suite-tests) suite))

(defmethod registered-tests ((framework (eql :rove)))
  (loop for suite in (funcall (rove-suite '#:all-suites))
        nconc (loop for name in (rove-tests-of suite)
                    collect (cons name (funcall (rove-suite '#:get-test) name)))))

(defmethod forget-tests ((framework (eql :rove)) names)
  "Their suites go too, so that a hook which was deleted stops running."
  (let ((suites (symbol-value (rove-suite '#:*package-suites*))))
    (loop for package being the hash-keys of suites using (hash-value suite)
          when (intersection names (rove-tests-of suite))
            do (remhash package suites)))
  (mapc (rove-suite '#:remove-test) names))

(defun rove-children (test)
  (loop for reader in '(#:passed-tests #:failed-tests #:pending-tests)
        append (funcall (rove-result reader) test)))

(defun rove-error-frame (stack)
  "The innermost call that is in one of the project's files."
  (loop for call in stack
        for file = (or-nil (uiop:symbol-call '#:dissect '#:file call))
        when (and file (in-project-p (pathname file)))
          return (printed (uiop:symbol-call '#:dissect '#:call call))))

(defun rove-evaluations (forms values)
  "Rove keeps the value of every subform, and only those that are not literals tell anything."
  (let ((lines (loop for form in forms
                     for value in values
                     when (if (consp form) (not (eq (first form) 'quote)) (and (symbolp form) (not (constantp form))))
                       collect (format nil "~A = ~A" (summary form) (printed value :limit 1000)))))
    (and lines (format nil "~{~A~^~%~}" lines))))

(defun rove-check (assertion)
  (flet ((part (reader)
           (or-nil (funcall (rove-result reader) assertion))))
    (destructuring-bind (&optional file line &rest column) (part '#:assertion-source-location)
      (declare (ignore column))
      (let ((reason (part '#:assertion-reason))
            (form (or (first (part '#:assertion-steps)) (part '#:assertion-form))))
        (make-failed-check :description (part '#:assertion-description)
                           :form (if (eq form t) nil form)
                           :values (part '#:assertion-values)
                           :reason (or reason (rove-evaluations (part '#:assertion-args) (part '#:assertion-values)))
                           :signalled (and (typep reason 'condition) (type-name reason))
                           :frame (rove-error-frame (part '#:assertion-stacks))
                           :source (and file line (list :file (native-path file) :line line)))))))

(defun note-rove-result (result outcome)
  (flet ((is (class) (typep result (rove-result class))))
    (cond ((is '#:test)
           (dolist (child (reverse (rove-children result)))
             (note-rove-result child outcome))
           (when (and (is '#:failed) (null (funcall (rove-result '#:failed-tests) result)))
             (push (make-failed-check :reason "The number of assertions differs from the plan.")
                   (outcome-failures outcome))))
          ((is '#:failed) (push (rove-check result) (outcome-failures outcome)))
          ((is '#:pending) (push (funcall (rove-result '#:assertion-description) result) (outcome-skips outcome)))
          (t (incf (outcome-passes outcome))))))

(defun rove-outcomes (result group)
  "One for each test under RESULT, and one for each assertion that failed outside any, as in a hook."
  (let* ((testp (typep result (rove-result '#:test)))
         (name (and testp (funcall (rove-result '#:test-name) result))))
    (if (and testp (not (and name (symbolp name))))
        (let ((inner (loop for child in (rove-children result) append (rove-outcomes child (or name group)))))
          (if (and (typep result (rove-result '#:failed)) (notany #'outcome-failures inner))
              (cons (make-outcome :name (princ-to-string (or name group))
                                  :failures (list (make-failed-check :reason "The number of assertions differs from the plan.")))
                    inner)
              inner))
        (let ((outcome (make-outcome :name (if name (qualified-name name) (princ-to-string group)) :symbol name)))
          (note-rove-result result outcome)
          (and (or name (outcome-failures outcome)) (list outcome))))))

(defun record-rove-run (function stats)
  "Rove records a test that was cut short as passed, so nothing is believed of a run that does not return."
  (flet ((results () (and stats (uiop:symbol-call '#:rove/core/stats '#:stats-results stats))))
    (let ((earlier (results)))
      (multiple-value-prog1 (funcall function)
        (dolist (result (reverse (ldiff (results) earlier)))
          (record-outcomes :rove (rove-outcomes result "TEST-RUN")))))))

(defmethod observers ((framework (eql :rove)))
  (let ((with-current-stats
          (outermost (lambda (run &rest arguments)
                       (record-rove-run (lambda () (apply run arguments))
                                        (symbol-value (library-symbol '#:rove/core/stats '#:*stats*)))))))
    (list (cons '(#:rove/reporter #:invoke-reporter)
                (outermost (lambda (invoke stats function)
                             (record-rove-run (lambda () (funcall invoke stats function)) stats))))
          (cons '(#:rove/core/suite #:call-with-suite) with-current-stats)
          (cons '(#:rove/core/suite #:run-system) with-current-stats)
          (cons '(#:rove/core/suite/package #:run-suite) with-current-stats))))

(defmethod suite-members ((framework (eql :rove)) text)
  (let* ((package (package-named (trim text)))
         (suite (and package (funcall (rove-suite '#:find-suite) package))))
    (and suite (rove-tests-of suite))))

(defun run-rove-suite (suite names)
  (let* ((all (rove-tests-of suite))
         (*package* (funcall (rove-suite '#:suite-package) suite))
         (stats (make-instance (library-symbol '#:rove/core/stats '#:stats)))
         (suite-name (funcall (rove-suite '#:suite-name) suite))
         (set-tests (fdefinition (list 'setf (rove-suite '#:suite-tests))))
         (broken (call-as-test
                  (lambda ()
                    (funcall set-tests (reverse (remove-if-not (lambda (name) (member name names)) all)) suite)
                    ;; This also makes threads that a test starts record into the same place.
                    (unwind-protect (uiop:symbol-call '#:rove/reporter '#:invoke-reporter stats
                                                      (lambda () (funcall (rove-suite '#:run-suite) suite)))
                      (funcall set-tests (reverse all) suite)))
                  suite-name)))
    (record-outcomes :rove (list broken))))

(defmethod run-with ((framework (eql :rove)) names systems)
  (declare (ignore systems))
  (progv (list (library-symbol '#:rove/core/assertion '#:*debug-on-error*)) '(nil)
    (loop for suite in (funcall (rove-suite '#:all-suites))
          when (intersection names (rove-tests-of suite))
            do (run-rove-suite suite names))))
