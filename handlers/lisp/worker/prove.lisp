;;;; The adapter for prove. Its tests run as their files are loaded, and it counts assertions.

(in-package #:toolwright)

(defun prove-report (name)
  (library-symbol '#:prove.report name))

(defmethod registered-tests ((framework (eql :prove)))
  '())

(defun prove-outcomes (report label file)
  (flet ((is (class) (typep report (prove-report class)))
         (slot (name) (or-nil (slot-value report (prove-report name)))))
    (let* ((description (slot '#:description))
           (name (if description (format nil "~A: ~A" label (report-of description 200)) label)))
      (cond ((is '#:composed-test-report)
             (loop for child across (slot '#:children) append (prove-outcomes child name file)))
            ((is '#:skipped-test-report) (list (make-outcome :name name :skips (list (or description "Skipped.")))))
            ((is '#:passed-test-report) (list (make-outcome :name name :passes 1)))
            ((is '#:failed-test-report)
             (let ((got (slot '#:got)))
               (list (make-outcome
                      :name name
                      :failures (list (make-failed-check
                                       :description description
                                       ;; Most of prove's operators keep only the value.
                                       :form (and (not (eq (slot '#:got-form) got)) (slot '#:got-form))
                                       :values (list got (slot '#:expected))
                                       :reason (if (is '#:error-test-report)
                                                   got
                                                   (format nil "Got ~A, and expected ~:[~;anything but ~]~A."
                                                           (summary got) (slot '#:notp) (summary (slot '#:expected))))
                                       :signalled (and (is '#:error-test-report) (type-name got))
                                       :source (list :file (native-path file) :line :null)))))))))))

(defun run-prove-file (component)
  "Returns the outcomes, and a sentence if their number is not the one that the file planned."
  (let* ((file (asdf:component-pathname component))
         (label (file-namestring file))
         (suite (make-instance (library-symbol '#:prove.suite '#:suite)))
         (add-report (library-symbol '#:prove.suite '#:add-report))
         (reports '())
         (broken nil))
    ;; Each PLAN empties the suite, so reports are taken as they are added.
    (sb-int:encapsulate add-report 'collect
                        (lambda (original report target)
                          (when (eq target suite) (push report reports))
                          (funcall original report target)))
    (unwind-protect
         (progv (list (library-symbol '#:prove.suite '#:*suite*) (library-symbol '#:prove.output '#:*test-result-output*))
             (list suite *standard-output*)
           (setf broken (call-as-test (lambda () (asdf:perform (asdf:make-operation 'asdf:load-source-op) component))
                                      label)))
      (sb-int:unencapsulate add-report 'collect))
    (let ((planned (uiop:symbol-call '#:prove.suite '#:suite-plan suite))
          (ran (count-if (prove-report '#:test-report-p) (uiop:symbol-call '#:prove.suite '#:reports suite))))
      (values (append (loop for report in (reverse reports) append (prove-outcomes report label file))
                      (and broken (list broken)))
              (and (integerp planned) (/= planned ran)
                   (format nil "~A planned ~D tests and ran ~D" label planned ran))))))

(defmethod run-with ((framework (eql :prove)) names systems)
  (declare (ignore names))
  (let ((test-file (and (find-package '#:prove.asdf) (library-symbol '#:prove.asdf '#:test-file)))
        (outcomes '())
        (gaps '()))
    (dolist (component (mapcan #'source-files systems))
      (when (typep component test-file)
        (multiple-value-bind (more gap) (run-prove-file component)
          (setf outcomes (append outcomes more))
          (when gap (push gap gaps)))))
    (values outcomes (list :gaps (json-array (reverse gaps))))))
