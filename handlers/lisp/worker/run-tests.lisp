;;;; Loading a system's tests, and running them as its TEST-OP does. If it has none, the tests that run are those
;;;; which the load defined.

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
        when (and (find-package package) (or-nil (registered-tests framework) t)) collect framework))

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

(defun reload-tests (name &optional (before-own (constantly nil)))
  "BEFORE-OWN is called with the names of the test systems, once their libraries are loaded.
Returns the names of the test systems, the framework that they depend on, and the tests that they defined."
  (delete-doubtful-files name)
  (forget-system name)
  (multiple-value-bind (own libraries framework) (plan-tests name)
    (dolist (primary (remove-duplicates (mapcar #'asdf:primary-system-name own) :test #'string=))
      (unless (string= primary (asdf:primary-system-name name))
        (forget-system primary)))
    ;; A library may be one that is being worked on too. Its cache may be read-only.
    (when *test-process-p* (or-nil (delete-compiled-files (known-systems) #'same-second-p)))
    (mapc #'asdf:load-system libraries)
    (when framework (asdf:load-system (second (assoc framework *frameworks*))))
    (funcall before-own own)
    (loop for (framework . names) in (gethash name *tests-last-defined*)
          do (forget-tests framework names))
    (let ((before (tests-in-image)))
      (dolist (system own)
        (unless (asdf:component-loaded-p system)
          (asdf:load-system system)))
      (values own framework (setf (gethash name *tests-last-defined*) (tests-defined-since before))))))

(defun call-observing (function)
  "Records in *TEST-RUN* what the frameworks run meanwhile, also those that are loaded only meanwhile."
  (let ((observers (loop for (framework) in *frameworks* append (observers framework)))
        (wrapped '()))
    (flet ((wrap-new ()
             (loop for ((package name) . wrapper) in observers
                   for symbol = (uiop:find-symbol* name package nil)
                   when (and symbol (fboundp symbol) (not (sb-int:encapsulated-p symbol 'observer)))
                     do (sb-int:encapsulate symbol 'observer wrapper)
                        (pushnew symbol wrapped))))
      (setf *test-run* (make-test-run)
            *prove-tests-run* '())
      (unwind-protect
           (with-wrapper ('asdf/lisp-action:perform-lisp-load-fasl (load operation component)
                           (funcall load operation component)
                           (wrap-new))
             (wrap-new)
             (funcall function))
        (dolist (symbol wrapped)
          (or-nil (sb-int:unencapsulate symbol 'observer)))))))

(defun has-test-op-p (name)
  "Whether testing NAME does more than ASDF's default, which is nothing."
  (flet ((methods (system)
           (compute-applicable-methods #'asdf:perform (list (asdf:make-operation 'asdf:test-op) system))))
    (let ((defaults (methods (make-instance 'asdf:system :name "plain"))))
      (some (lambda (system) (set-difference (methods system) defaults))
            (dependency-closure (list (asdf:find-system name)) #'test-op-targets)))))

(defun recorded-outcomes ()
  "A test that ran twice, as at load time and in the test-op, counts once, and fails if either run failed."
  (let ((by-symbol (make-hash-table))
        (all (reverse (mapcar #'cdr (test-run-outcomes *test-run*)))))
    (dolist (outcome all)
      (let ((earlier (gethash (outcome-symbol outcome) by-symbol)))
        (unless (and earlier (outcome-failures earlier))
          (setf (gethash (outcome-symbol outcome) by-symbol) outcome))))
    (remove-if-not (lambda (outcome)
                     (or (not (outcome-symbol outcome)) (eq outcome (gethash (outcome-symbol outcome) by-symbol))))
                   all)))

(defun frameworks-run ()
  (remove nil (remove-duplicates (mapcar #'car (test-run-outcomes *test-run*)))))

(defun run-test-op (name)
  "A test-op often ends by signalling, or by leaving the process, to say that tests failed."
  (let* ((thread sb-thread:*current-thread*)
         (broken (block ended
                   (with-wrapper ('sb-ext:exit (exit &rest arguments &key code &allow-other-keys)
                                   (unless (eq thread sb-thread:*current-thread*) (apply exit arguments))
                                   (return-from ended
                                     (cond ((test-run-inside-p *test-run*)
                                            (failed-outcome "TEST-OP" "A test asked the process to exit."))
                                           ((member code '(nil 0)) nil)
                                           (t (failed-outcome "TEST-OP" (format nil "It exited with code ~A." code))))))
                     (call-as-test (lambda () (asdf:test-system name)) "TEST-OP")))))
    (unless (and broken (some #'outcome-failures (recorded-outcomes)))
      (record-outcomes nil (list broken)))))

(defun frameworks-run-p (framework)
  (member framework (frameworks-run)))

(defun failed-outcome (name reason)
  (make-outcome :name name :failures (list (make-failed-check :reason reason))))

(defun tests-named (framework text names)
  "The one test that TEXT names, or those of the suite that it names."
  (let ((tests (symbols-named text names)))
    (cond ((rest tests) '())
          (tests)
          ((member framework (loaded-frameworks))
           (let ((members (suite-members framework text)))
             (remove-if-not (lambda (name) (member name members)) names))))))

(defun choose-framework (declared defined)
  (let ((asked (param "framework")))
    (cond ((string/= asked "auto") (or (first (find asked *frameworks* :key #'second :test #'string=)) :asdf))
          ((or (assoc declared defined) (not defined)) (or declared :asdf))
          (t (car (first defined))))))

(defun run-whole (name framework defined systems)
  "Returns the framework to report, and members for the result."
  (let ((names (cdr (assoc framework defined)))
        (autop (string= (param "framework") "auto")))
    (flet ((run-defined ()
             (when (member framework (loaded-frameworks))
               (run-with framework names systems))
             (values framework
                     (list :other-frameworks (json-array (remove framework (mapcar #'car defined)) #'string-downcase)
                           :suites-outside-root (and (eq framework :fiveam)
                                                     (or-nil (suites-outside-root names (first systems))))))))
      (cond ((and (not (eq framework :asdf)) (not (has-test-op-p name))) (run-defined))
            (t (let ((before (tests-in-image)))
                 (run-test-op name)
                 (setf defined (append defined (tests-defined-since before))))
               (cond ((and (eq framework :asdf) (not autop)) :asdf)
                     ((or (frameworks-run-p framework) (and autop (frameworks-run)))
                      (values (or (first (frameworks-run-p framework)) (first (frameworks-run)))
                              (tests-left-out defined)))
                     ((eq framework :asdf) :asdf)
                     ;; Loading a file of prove's only defines what DEFTEST holds.
                     ((eq framework :prove)
                      (run-prove-tests (loop for (each . names) in defined when (eq each :prove) append names))
                      :prove)
                     ((and (not autop) (frameworks-run)) (run-defined))
                     (t (values framework (tests-left-out defined)))))))))

(defun tests-left-out (defined)
  (let ((run (make-hash-table)))
    (dolist (name (append *prove-tests-run* (mapcar #'outcome-symbol (recorded-outcomes))))
      (setf (gethash name run) t))
    (let ((left (remove-if (lambda (name) (gethash name run)) (remove-duplicates (mapcan #'copy-list (mapcar #'cdr defined))))))
      (and left (list :tests-not-run (json-array (first-few +most-names+ left) #'qualified-name))))))

(defun describe-run (framework files)
  ;; An error in another thread would end an SBCL that runs tests from a script.
  (when *test-process-p*
    (record-outcomes nil (mapcar (lambda (text) (failed-outcome "THREAD" text)) (take-notice-texts))))
  (let ((unreached (reverse (test-run-unreached *test-run*))))
    (list* :framework (string-downcase framework)
           :gaps (json-array (reverse (test-run-gaps *test-run*)))
           :unreached-tests (and unreached (json-array unreached #'qualified-name))
           (describe-outcomes (if (eq framework :asdf) (remove nil (recorded-outcomes) :key #'outcome-failures) (recorded-outcomes))
                              files))))

(defun run-loaded-tests (name system-names declared defined)
  "Every name that was asked for is resolved before any test runs."
  (let* ((*package* (find-package '#:cl-user))
         (framework (choose-framework declared defined))
         (names (cdr (assoc framework defined)))
         (systems (mapcar #'asdf:find-system system-names))
         (files (source-pathnames system-names))
         (wanted (param "tests"))
         (unknown (remove-if (lambda (text) (tests-named framework text names)) wanted)))
    (cond (unknown
           (list :framework (string-downcase framework) :unresolved (json-array unknown) :available-count (length names)
                 :available (json-array (first-few 100 names) #'qualified-name)))
          (wanted
           (setf *test-run* (make-test-run)
                 *prove-tests-run* '())
           (run-with framework (remove-duplicates (loop for text in wanted append (tests-named framework text names))) '())
           (describe-run framework files))
          (t (multiple-value-bind (framework more) (run-whole name framework defined systems)
               (append (describe-run framework files) more))))))

(defun source-pathnames (system-names)
  (mapcar #'asdf:component-pathname (mapcan #'source-files (mapcar #'asdf:find-system system-names))))

(defun load-and-run-tests (name)
  (call-observing
   (lambda ()
     (let ((load-output (make-capture 20000 :slide))
           (reloaded '()))
       (flet ((reload ()
                (setf reloaded (multiple-value-list
                                (reload-tests name (lambda (own)
                                                     ;; What libraries ran as they loaded does not count.
                                                     (setf *test-run* (make-test-run)
                                                           *prove-files* (source-pathnames own))))))))
         (let ((load (call-with-streams (lambda () (attempt-load #'reload)) load-output)))
           (if (getf load :failure)
               (list :load (list* :compiler-output (captured-text load-output) load))
               (apply #'run-loaded-tests name reloaded))))))))

(defun call-capturing-tests (function)
  (let ((output (make-capture 4000 :slide))
        (errors (make-capture 4000 :slide))
        (debug (make-capture 4000 :slide)))
    (setf *captures* (list :stdout output :stderr errors :debug-output debug))
    (use-project-definitions (param "definitions"))
    (call-with-streams function output :errors errors :debug debug)))
