;;;; What the adapters for test frameworks share: their protocol, and the outcomes that they report.

(in-package #:toolwright)

(defgeneric registered-tests (framework)
  (:documentation "An alist from each test's name to an object that is replaced when the test is defined again."))

(defgeneric forget-tests (framework names))

(defgeneric run-with (framework names systems)
  (:documentation "Runs the tests NAMES, which SYSTEMS defined. The framework's observers record what happens."))

(defgeneric observers (framework)
  (:documentation "An alist from the framework's functions to wrappers that record outcomes, whoever runs the tests."))

(defgeneric suite-members (framework text)
  (:documentation "The names of the tests in the suite that TEXT names.")
  (:method (framework text)
    (declare (ignore framework text))
    '()))

(defvar *test-process-p* nil)

(defstruct test-run
  ;; Each is a framework and an outcome, newest first.
  (outcomes '())
  (gaps '())
  (unreached '())
  ;; Whether a run of a framework is under way. Tests may start runs of their own, and expect those to fail.
  (inside-p nil))

(defvar *test-run* nil
  "Set and not bound, since a test-op may run its tests in another thread.")

(defun record-outcomes (framework outcomes)
  (dolist (outcome outcomes)
    (when outcome (push (cons framework outcome) (test-run-outcomes *test-run*)))))

(defun outermost (wrapper)
  "Makes WRAPPER pass over the calls that are inside another observed one."
  (lambda (original &rest arguments)
    (let ((run *test-run*))
      (if (shiftf (test-run-inside-p run) t)
          (apply original arguments)
          (unwind-protect (apply wrapper original arguments)
            (setf (test-run-inside-p run) nil))))))

(defun symbols-named (text symbols)
  (multiple-value-bind (name prefix) (split-symbol-text (trim text))
    (remove-if-not (lambda (symbol)
                     (and (string= name symbol)
                          (or (not prefix)
                              (let ((package (package-named prefix)))
                                (and package (eq symbol (find-symbol name package)))))))
                   symbols)))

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

(defun keepable (object)
  "OBJECT, which is to get an id in the worker. Only text can be handed over from a test process."
  (flet ((text (part)
           (and part (if (typep part '(or string condition)) (report-of part 100000) (printed part :limit 100000)))))
    (etypecase (and *test-process-p* object)
      (null object)
      (cons (mapcar #'keepable object))
      (outcome (make-outcome :name (outcome-name object) :passes (outcome-passes object)
                             :failures (keepable (outcome-failures object)) :skips (mapcar #'text (outcome-skips object))))
      (failed-check (let ((copy (copy-failed-check object)))
                      (setf (failed-check-description copy) (text (failed-check-description object))
                            (failed-check-form copy) (text (failed-check-form object))
                            (failed-check-values copy) (mapcar #'text (failed-check-values object))
                            (failed-check-reason copy) (text (failed-check-reason object)))
                      copy)))))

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
                                                 :object-id (keepable (outcome-failures outcome)) :source place))
                                 indexed places)
            :failures-index-rest (and others (list :failures (reduce #'+ others :key #'failure-count)
                                                   :tests (length others) :object-id (keepable others)))))))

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
