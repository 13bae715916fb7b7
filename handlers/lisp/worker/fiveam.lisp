;;;; The adapter for FiveAM. It counts tests.

(in-package #:toolwright)

(defun fiveam (name)
  (library-symbol '#:it.bese.fiveam name))

(defmethod registered-tests ((framework (eql :fiveam)))
  (let* ((registry (symbol-value (fiveam '#:*test*)))
         ;; SBCL's tables keep the order of definition, which TEST-NAMES would reverse.
         (names (if (hash-table-p registry)
                    (loop for name being the hash-keys of registry collect name)
                    (funcall (fiveam '#:test-names)))))
    (loop for name in names
          for test = (funcall (fiveam '#:get-test) name)
          when (typep test (fiveam '#:test-case))
            collect (cons name test))))

(defmethod forget-tests ((framework (eql :fiveam)) names)
  (mapc (fiveam '#:rem-test) names))

(defun note-fiveam-result (result outcome)
  (flet ((slot (name)
           (or-nil (slot-value result (fiveam name)))))
    (cond ((typep result (fiveam '#:test-passed)) (incf (outcome-passes outcome)))
          ((typep result (fiveam '#:test-skipped)) (push (slot '#:reason) (outcome-skips outcome)))
          (t (let ((condition (slot '#:actual-condition)))
               (push (make-failed-check :description (let ((text (funcall (fiveam '#:description) (slot '#:test-case))))
                                                       (and (plusp (length text)) text))
                                        :form (slot '#:test-expr)
                                        :reason (or condition (slot '#:reason))
                                        :signalled (and condition (type-name condition)))
                     (outcome-failures outcome)))))))

(defun suites-outside-root (names system)
  "The top-level suites of these tests that running the suite named after the system would miss."
  (labels ((holds-test-p (name)
             (let ((test (funcall (fiveam '#:get-test) name)))
               (if (typep test (fiveam '#:test-suite))
                   (loop for child being the hash-keys of (funcall (fiveam '#:tests) test)
                         thereis (holds-test-p child))
                   (member name names)))))
    (let* ((suites (remove-if-not #'holds-test-p (symbol-value (fiveam '#:*toplevel-suites*))))
           (root (find (asdf:primary-system-name (asdf:component-name system)) suites :test #'string-equal)))
      (and root (rest suites) (json-array (remove root suites) #'qualified-name)))))

(defmethod run-with ((framework (eql :fiveam)) names systems)
  (let* ((results '())
         (broken (call-as-test
                  (lambda ()
                    (progv (mapcar #'fiveam '(#:*test-dribble* #:*on-error* #:*on-failure* #:*debug-on-error* #:*debug-on-failure*))
                        (list (make-broadcast-stream) nil nil nil nil)
                      ;; To FiveAM, an empty list names the suite of all tests.
                      (setf results (and names (funcall (fiveam '#:run) names)))))
                  "TEST-RUN"))
         (by-name (make-hash-table))
         (outcomes '()))
    (flet ((outcome-for (name)
             (or (gethash name by-name)
                 (first (push (setf (gethash name by-name) (make-outcome :name (qualified-name name) :symbol name))
                              outcomes)))))
      (unless broken (mapc #'outcome-for names))
      ;; A test's results come newest first, and pushing puts them in order.
      (dolist (result results)
        (note-fiveam-result result (outcome-for (funcall (fiveam '#:name) (funcall (fiveam '#:test-case) result))))))
    (let ((unreached (remove-if-not (lambda (name)
                                      (member (funcall (fiveam '#:status) (funcall (fiveam '#:get-test) name))
                                              '(:depends-not-satisfied :circular)))
                                    names)))
      (values (if broken (list broken) (reverse outcomes))
              (list :unreached-tests (and unreached (json-array unreached #'qualified-name))
                    :suites-outside-root (or-nil (suites-outside-root names (first systems))))))))
