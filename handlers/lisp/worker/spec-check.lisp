;;;; spec-check. The server asks for one run at a time, so that a deadline costs only the run under way.

(in-package #:toolwright)

(defun spec-profile ()
  (or (find-symbol (string-upcase (string-left-trim ":" (or (param "profile") "normal"))) '#:keyword)
      (refuse "invalid-arguments" "No property has a profile named ~A. spec-symbol shows their tables of trials."
              (param "profile"))))

(defun spec-plan (kind name)
  "What is known of a run before it starts."
  (let ((data (spec-data-of kind name)))
    (list :property (spec-name-json name)
          :definition-digest (spec-digest data)
          :budget (or (if (eq kind :property) (getf (getf data :trials) (spec-profile)) (param "trials"))
                      (spec-call :backend-default-trials (spec-backend))))))

(define-request "spec-select"
  (let* ((mode (find (param "mode") '(:property :symbol :function) :test #'string-equal))
         (name (existing-symbol (param "name") (param "package")))
         (data (spec-call :semantic-data name))
         (about (getf data :properties-about)))
    (list :requested (spec-name-json name)
          :plans (json-array (if (eq mode :symbol) about (list name))
                             (lambda (each) (spec-plan (if (eq mode :function) :function-spec :property) each)))
          :contract-not-run (spec-name-json (and (eq mode :symbol) (getf data :function-spec)))
          :properties-not-run (json-array (and (eq mode :function) about) #'spec-name-json))))

(defun spec-bindings (plist)
  (let ((limit (min (param "max_value_chars") +most-characters+)))
    (and (consp plist)
         (json-array (loop for (variable value) on plist by #'cddr
                           for text = (printed value :limit limit)
                           collect (list :variable (printed variable)
                                         :value (list :printed text
                                                      :printed-complete (json-boolean (<= (length text) limit))
                                                      :type (type-name value)
                                                      :object-id (object-id value))))))))

(defun spec-condition (condition)
  (and condition
       (list :type (type-name condition) :message (report-of condition) :object-id (object-id condition))))

(defun spec-contract-outcome (result data)
  (let* ((trials (spec-call :property-result-trials result))
         (rejected (spec-call-if-present :function-check-result-rejected result))
         (reason (spec-call-if-present :function-check-result-failure-reason result))
         (explanation (spec-call-if-present :function-check-result-explanation result))
         (cases (spec-call-if-present :function-check-result-case-report result)))
    (list :rejected (if (integerp rejected) rejected :null)
          :effective-trials (cond ((not (integerp trials)) :null)
                                  ((integerp rejected) (- trials rejected))
                                  ((getf data :preconditions) :null)
                                  (t trials))
          :has-precondition (json-boolean (getf data :preconditions))
          :failure-reason (and reason (spec-word reason))
          :explanation (and explanation (printed explanation :limit (param "max_value_chars")))
          :cases-never-called (and (getf data :cases)
                                   (if (consp cases) (json-array (getf cases :never-called) #'spec-word) :null)))))

(defun spec-outcome (result)
  (let ((elapsed (spec-call :property-result-elapsed result))
        (trials (spec-call :property-result-trials result)))
    (list :status (spec-word (spec-call :property-result-status result))
          :executed (if (integerp trials) trials :null)
          :counterexample (spec-bindings (spec-call :property-result-counterexample result))
          :shrunk-counterexample (spec-bindings (spec-call :property-result-shrunk-counterexample result))
          :condition (spec-condition (spec-call :property-result-condition result))
          :elapsed (and (realp elapsed) (float elapsed)))))

(defun spec-run (name contractp seed)
  (cond ((not contractp)
         (spec-outcome (spec-call :run-property name :profile (spec-profile) :seed seed)))
        ((not (fboundp name))
         (list :status "undefined-function" :reason "The function is not defined. Load the system that defines it."))
        (t
         (let ((result (spec-call :check-function name :trials (param "trials") :seed seed)))
           (list* :contract (spec-contract-outcome result (spec-data-of :function-spec name))
                  (spec-outcome result))))))

(defun spec-trouble (condition)
  "For a condition that came out of the library itself, which is no verdict on the code."
  (flet ((is (name)
           (let ((class (find-class (spec-symbol name) nil)))
             (and class (typep condition class)))))
    (list :status (cond ((is :generator-unavailable) "generator-error")
                        ((is :not-implemented) "unsupported")
                        ((is :cl-spec-error) "backend-error")
                        (t "internal-error"))
          :condition (spec-condition condition))))

(define-request "spec-run"
  (let* ((name (existing-symbol (param "name") nil))
         (*package* (home-package name))
         (output (make-capture (param "max_value_chars") :slide))
         (outcome (call-guarded (lambda ()
                                  (call-with-streams
                                   (lambda () (spec-run name (param "contract") (parse-integer (param "seed"))))
                                   output))
                                #'spec-trouble))
         (text (captured-text output)))
    (list* :output (and (plusp (length text)) text) outcome)))
