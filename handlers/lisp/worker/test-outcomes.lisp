;;;; What the adapters for test frameworks share: their protocol, and the outcomes that they report.

(in-package #:toolwright)

(defgeneric registered-tests (framework)
  (:documentation "An alist from each test's name to an object that is replaced when the test is defined again."))

(defgeneric forget-tests (framework names))

(defgeneric run-with (framework names systems)
  (:documentation "Runs the tests NAMES, which SYSTEMS defined. Returns their outcomes, and members for the result."))

(defstruct outcome
  name
  ;; The symbol, where the test has one.
  symbol
  (passes 0)
  (failures '())
  (skips '()))

(defstruct failed-check
  description form values reason source signalled frame)

(defun outcome-status (outcome)
  (cond ((outcome-failures outcome) :failed)
        ((plusp (outcome-passes outcome)) :passed)
        ((outcome-skips outcome) :skipped)
        (t :empty)))

(defun call-as-test (function name)
  "Calls FUNCTION, and returns an outcome named NAME if it fails. A BREAK becomes an error, which the framework
can pin on the test under way."
  (let ((failure (nth-value 1 (call-trapping
                               (lambda ()
                                 (let* ((trap sb-ext:*invoke-debugger-hook*)
                                        (sb-ext:*invoke-debugger-hook*
                                          (lambda (condition hook)
                                            (unless (typep condition '(or error storage-condition))
                                              (signal (make-condition 'simple-error
                                                                      :format-control "The debugger was entered: ~A"
                                                                      :format-arguments (list (report-of condition)))))
                                            (funcall trap condition hook))))
                                   (funcall function)))))))
    (and failure
         (make-outcome :name name
                       :failures (list (make-failed-check :description "An error ended the run."
                                                          :reason (getf failure :message)
                                                          :signalled (getf failure :condition-type)
                                                          :source (failing-place failure)))))))

(defun test-place (symbol files)
  "FiveAM keeps no source location, so this looks for the top-level form that names the test."
  (flet ((place-in (file)
           (loop with text = (or (file-octets file) "")
                 for start in (and (search (symbol-name symbol) text :test #'char-equal) (form-starts text))
                 for (head name) = (words-at text start 2)
                 when (and (search "test" head :test #'char-equal) (string-equal name symbol))
                   return (list :file (native-path file) :line (line-at text start))))
         (names-package-p (file)
           (search (package-name (or (symbol-package symbol) *package*)) (file-octets file) :test #'char-equal)))
    (or (some #'place-in (remove-if-not #'names-package-p files))
        (some #'place-in files))))

(defconstant +most-failures+ 50)
(defconstant +most-indexed-tests+ 30)
(defconstant +most-names+ 500)

(defun describe-check (check outcome place)
  (let ((*package* (or (and (outcome-symbol outcome) (symbol-package (outcome-symbol outcome))) *package*)))
    (flet ((prose (object)
             (and object (shorten-middle (trim (report-of object +most-characters+)) 1000)))
           (data (object)
             (shorten-middle (printed object :limit +most-characters+) 1000)))
      (list :test-name (outcome-name outcome)
            :description (prose (failed-check-description check))
            :form (and (failed-check-form check) (data (failed-check-form check)))
            :values (and (failed-check-values check) (json-array (first-few 10 (failed-check-values check)) #'data))
            :reason (prose (failed-check-reason check))
            :source (or (failed-check-source check) place)
            :signalled (failed-check-signalled check)
            :error-frame (failed-check-frame check)))))

(defun describe-failures (failing files)
  (let* ((indexed (first-few +most-indexed-tests+ failing))
         (others (nthcdr +most-indexed-tests+ failing))
         (places (loop for outcome in indexed
                       collect (or (and (outcome-symbol outcome) (test-place (outcome-symbol outcome) files))
                                   (failed-check-source (first (outcome-failures outcome))))))
         ;; Every test's first failure comes before any second one, so that one test cannot crowd out the rest.
         (checks (loop for round below +most-failures+
                       nconc (loop for outcome in indexed
                                   for place in places
                                   for check = (nth round (outcome-failures outcome))
                                   when check collect (list check outcome place)))))
    (flet ((failure-count (outcome) (length (outcome-failures outcome))))
      (list :failed-tests (json-array (first-few +most-failures+ checks) (lambda (each) (apply #'describe-check each)))
            :failures-index (map 'vector (lambda (outcome place)
                                           (list :test-name (outcome-name outcome) :failures (failure-count outcome)
                                                 :object-id (object-id (outcome-failures outcome)) :source place))
                                 indexed places)
            :failures-index-rest (and others (list :failures (reduce #'+ others :key #'failure-count)
                                                   :tests (length others) :object-id (object-id others)))))))

(defun describe-outcomes (outcomes files)
  (flet ((having (status) (remove status outcomes :key #'outcome-status :test-not #'eq)))
    (list* :passed (length (having :passed))
           :failed (length (having :failed))
           :skipped (length (having :skipped))
           :empty (length (having :empty))
           :passed-tests (json-array (first-few +most-names+ (having :passed)) #'outcome-name)
           :skipped-tests (json-array (first-few +most-names+ (append (having :empty) (remove nil outcomes :key #'outcome-skips)))
                                      (lambda (outcome)
                                        (list :test-name (outcome-name outcome)
                                              :status (ecase (outcome-status outcome)
                                                        (:empty "no-assertions")
                                                        (:skipped "skipped")
                                                        ((:passed :failed) "partly-skipped"))
                                              :reasons (json-array (first-few 5 (outcome-skips outcome))
                                                                   (lambda (reason) (report-of reason 200))))))
           (describe-failures (having :failed) files))))
