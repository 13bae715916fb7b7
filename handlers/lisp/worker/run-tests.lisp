;;;; run-tests. The test systems are loaded again, and the tests that run are those which that load defined.
;;;; So a deleted test is gone, and one in a suite that nothing refers to still counts.

(in-package #:toolwright)

(defparameter *frameworks*
  '((:rove "rove" #:rove) (:fiveam "fiveam" #:it.bese.fiveam) (:prove "prove" #:prove))
  "Each with its system and its package.")

(defun framework-of (system)
  (let ((name (asdf:primary-system-name (asdf:component-name system))))
    (first (find (if (string= name "prove-asdf") "prove" name) *frameworks* :key #'second :test #'string=))))

(defun test-op-targets (system)
  "The systems to which this one's TEST-OP hands the work."
  (loop for (operation . needs) in (asdf/component:component-in-order-to system)
        when (string= operation '#:test-op)
          nconc (loop for (needed . names) in needs
                      when (string= needed '#:test-op)
                        nconc (mapcar (lambda (name) (locate-system (asdf:coerce-name name))) names))))

(defun own-system-p (system roots)
  "Whether SYSTEM's tests count for ROOTS: it is defined beside one of them, or is a test system of the project.
A library that is kept inside the project is neither."
  (flet ((home (system)
           (let ((file (definition-file (asdf:component-name system))))
             (and file (pathname-directory file)))))
    (or (member system roots)
        (member (home system) roots :key #'home :test #'equal)
        (and (search "test" (asdf:component-name system))
             (in-project-p (definition-file (asdf:component-name system)))))))

(defun plan-tests (name)
  "The names of the systems that hold NAME's tests, those of libraries that may define tests of their own, and
the nearest framework among the dependencies."
  (let* ((roots (dependency-closure (list (locate-system name)) #'test-op-targets))
         (edges (make-hash-table))
         (all (dependency-closure roots (lambda (system) (setf (gethash system edges) (direct-dependencies system)))))
         (testing (remove-if-not (lambda (system)
                                   (some #'framework-of
                                         (dependency-closure (list system) (lambda (each) (gethash each edges)))))
                                 (remove-if #'framework-of all))))
    (loop for system in (remove-duplicates (append roots testing) :from-end t)
          if (own-system-p system roots)
            collect (asdf:component-name system) into own
          else
            collect (asdf:component-name system) into libraries
          finally (return (values own libraries (some #'framework-of all))))))

(defun loaded-frameworks ()
  (loop for (framework nil package) in *frameworks*
        when (find-package package) collect framework))

(defun tests-in-image ()
  (loop for framework in (loaded-frameworks)
        collect (cons framework (registered-tests framework))))

(defun tests-defined-since (before)
  "For each framework that has any, the names of the tests that are not in BEFORE."
  (let ((old (make-hash-table :test 'eq)))
    (loop for (nil . tests) in before
          do (loop for (nil . test) in tests do (setf (gethash test old) t)))
    (loop for (framework . tests) in (tests-in-image)
          for names = (loop for (name . test) in tests unless (gethash test old) collect name)
          when names collect (cons framework names))))

(defvar *tests-last-defined* (make-hash-table :test 'equal)
  "What TESTS-DEFINED-SINCE gave at the last run of each system.")

(defun reload-tests (name)
  "Returns the names of the test systems, the framework that they depend on, and the tests that they defined."
  (delete-doubtful-files name)
  (forget-system name)
  (multiple-value-bind (own libraries framework) (plan-tests name)
    (dolist (primary (remove-duplicates (mapcar #'asdf:primary-system-name own) :test #'string=))
      (unless (string= primary (asdf:primary-system-name name))
        (forget-system primary)))
    (mapc #'asdf:load-system libraries)
    (when (eq framework :prove) (asdf:load-system "prove"))
    (loop for (framework . names) in (gethash name *tests-last-defined*)
          do (forget-tests framework names))
    (let ((before (tests-in-image)))
      (dolist (system own)
        (unless (asdf:component-loaded-p system)
          (asdf:load-system system)))
      (values own framework (setf (gethash name *tests-last-defined*) (tests-defined-since before))))))

(defun tests-named (text names)
  (multiple-value-bind (name prefix) (split-symbol-text (trim text))
    (remove-if-not (lambda (symbol)
                     (and (string= name symbol)
                          (or (not prefix)
                              (let ((package (package-named prefix)))
                                (and package (eq symbol (find-symbol name package)))))))
                   names)))

(defun run-framework (framework names system-names)
  "Every name that was asked for is resolved before any test runs."
  (let* ((wanted (param "tests"))
         (unknown (remove 1 wanted :key (lambda (text) (length (tests-named text names)))))
         (systems (mapcar #'asdf:find-system system-names)))
    (cond (unknown
           (list :unresolved (json-array unknown) :available-count (length names)
                 :available (json-array (first-few 100 names) #'qualified-name)))
          ((eq framework :asdf)
           (let ((broken (call-as-test (lambda () (asdf:test-system (first system-names))) "TEST-OP")))
             (describe-outcomes (and broken (list broken)) '())))
          ((not (member framework (loaded-frameworks)))
           (describe-outcomes '() '()))
          (t (multiple-value-bind (outcomes more)
                 (run-with framework
                           (if wanted (remove-duplicates (mapcan (lambda (text) (tests-named text names)) wanted)) names)
                           systems)
               (append (describe-outcomes outcomes (mapcar #'asdf:component-pathname (mapcan #'source-files systems)))
                       more))))))

(defun choose-framework (declared defined)
  (let ((asked (param "framework")))
    (cond ((string/= asked "auto") (or (first (find asked *frameworks* :key #'second :test #'string=)) :asdf))
          ((or (assoc declared defined) (not defined)) (or declared :asdf))
          (t (car (first defined))))))

(defun load-and-run-tests (name)
  (let* ((load-output (make-capture 20000 :slide))
         (reloaded '())
         (load (call-with-streams
                (lambda () (attempt-load (lambda () (setf reloaded (multiple-value-list (reload-tests name))))))
                load-output)))
    (if (getf load :failure)
        (list :load (list* :compiler-output (captured-text load-output) load))
        (destructuring-bind (systems declared defined) reloaded
          (let ((framework (choose-framework declared defined))
                (*package* (find-package '#:cl-user)))
            (list* :framework (string-downcase framework)
                   :other-frameworks (json-array (remove framework (mapcar #'car defined)) #'string-downcase)
                   (run-framework framework (cdr (assoc framework defined)) systems)))))))

(define-request "run-tests"
  (let ((output (make-capture 4000 :slide))
        (errors (make-capture 4000 :slide))
        (debug (make-capture 4000 :slide)))
    (setf *captures* (list :stdout output :stderr errors :debug-output debug))
    (append (with-load-lock
              (use-project-definitions (param "definitions"))
              (call-with-streams (lambda () (load-and-run-tests (param "system"))) output :errors errors :debug debug))
            (captured-output))))
