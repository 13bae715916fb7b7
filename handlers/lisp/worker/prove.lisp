;;;; The adapter for prove. Its tests run as their files are loaded, and it counts assertions.

(in-package #:toolwright)

(defun prove-report (name)
  (library-symbol '#:prove.report name))

(defun prove-tests ()
  "The table from each package to the tests that DEFTEST put in it."
  (symbol-value (library-symbol '#:prove.test '#:*package-tests*)))

(defmethod registered-tests ((framework (eql :prove)))
  (loop for tests being the hash-values of (prove-tests)
        append (reverse (copy-alist tests))))

(defmethod forget-tests ((framework (eql :prove)) names)
  (loop for package being the hash-keys of (prove-tests) using (hash-value tests)
        do (setf (gethash package (prove-tests)) (remove-if (lambda (test) (member (car test) names)) tests))))

(defvar *prove-files* '()
  "The source files of the test systems.")
(defvar *prove-tests-run* '())

(defun prove-place (report)
  "The DEFTEST that made REPORT, or else the top-level form that is being loaded."
  (let* ((description (and (typep report (prove-report '#:composed-test-report))
                           (slot-value report (prove-report '#:description))))
         (test (and (stringp description) (car (assoc description (registered-tests :prove) :test #'string-equal))))
         (file (and *load-truename* (not (equal (pathname-type *load-truename*) (uiop:compile-file-type))) *load-truename*)))
    (when test (push test *prove-tests-run*))
    (or (and test (test-place test (if file (cons file *prove-files*) *prove-files*)))
        (and file (list :file (native-path file) :line (or (top-level-line file) :null)))
        (let ((source (and *load-truename*
                           (find (pathname-name *load-truename*) *prove-files* :key #'pathname-name :test #'equal))))
          (and source (list :file (native-path source) :line :null))))))

(defun top-level-line (file)
  "The line of the form that LOAD is evaluating."
  (or-nil (form-line file :offset (aref (sb-c::file-info-positions (sb-c::source-info-file-info sb-impl::*eval-source-info*))
                                        sb-impl::*eval-tlf-index*))))

(defun prove-outcomes (report label place)
  (flet ((is (class) (typep report (prove-report class)))
         (slot (name) (or-nil (slot-value report (prove-report name)))))
    (let* ((description (slot '#:description))
           (name (if description (format nil "~A: ~A" label (report-of description 200)) label)))
      (cond ((is '#:composed-test-report)
             (loop for child across (slot '#:children) append (prove-outcomes child name place)))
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
                                       :source place))))))))))

(defun prove-label (place)
  (if place (file-namestring (sb-ext:parse-native-namestring (getf place :file))) "prove"))

(defun note-prove-plan (suite)
  (let ((planned (uiop:symbol-call '#:prove.suite '#:suite-plan suite))
        (ran (count-if (prove-report '#:test-report-p) (uiop:symbol-call '#:prove.suite '#:reports suite))))
    (when (and (integerp planned) (/= planned ran))
      (pushnew (format nil "~A planned ~D tests and ran ~D" (prove-label (prove-place nil)) planned ran)
               (test-run-gaps *test-run*) :test #'string=))))

(defmethod observers ((framework (eql :prove)))
  (let ((depth 0))
    (list (cons '(#:prove.test #:%subtest)
                (lambda (subtest description body)
                  ;; A subtest's own report holds those that are made inside it.
                  (funcall subtest description (lambda ()
                                                 (incf depth)
                                                 (unwind-protect (funcall body) (decf depth))))))
          (cons '(#:prove.suite #:add-report)
                (lambda (add report suite)
                  ;; The report of an error that ended a subtest comes after its body, and is also inside it.
                  (when (and (zerop depth) (zerop (symbol-value (library-symbol '#:prove.reporter '#:*indent-level*))))
                    (let ((place (prove-place report)))
                      (record-outcomes :prove (prove-outcomes report (prove-label place) place))))
                  (funcall add report suite)))
          (cons '(#:prove.suite #:finalize)
                (lambda (finalize &optional (suite (uiop:symbol-call '#:prove.suite '#:current-suite)))
                  (when (zerop depth) (note-prove-plan suite))
                  (funcall finalize suite))))))

(defun call-in-prove-suite (function label)
  (let ((suite (make-instance (library-symbol '#:prove.suite '#:suite))))
    (progv (list (library-symbol '#:prove.suite '#:*suite*) (library-symbol '#:prove.output '#:*test-result-output*))
        (list suite *standard-output*)
      (record-outcomes :prove (list (call-as-test function label))))
    suite))

(defun run-prove-tests (names)
  "Runs those that have not run yet."
  (loop for (name . function) in (registered-tests :prove)
        when (and (member name names) (not (member name *prove-tests-run*)))
          do (let ((*package* (or (symbol-package name) *package*)))
               (call-in-prove-suite function (qualified-name name)))))

(defmethod run-with ((framework (eql :prove)) names systems)
  (let ((test-file (and (find-package '#:prove.asdf) (library-symbol '#:prove.asdf '#:test-file)))
        (before (registered-tests :prove)))
    (dolist (component (mapcan #'source-files systems))
      (when (typep component test-file)
        (let* ((file (asdf:component-pathname component))
               (suite (call-in-prove-suite (lambda () (asdf:perform (asdf:make-operation 'asdf:load-source-op) component))
                                           (file-namestring file)))
               ;; The file may have no FINALIZE.
               (*load-truename* file))
          (note-prove-plan suite))))
    (run-prove-tests (append names (mapcar #'car (set-difference (registered-tests :prove) before :key #'cdr))))))
