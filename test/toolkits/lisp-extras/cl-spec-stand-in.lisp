;;;; Stands in for cl-spec, which no distribution packages. It has the calls that the tools make, with the same
;;;; arguments and records, and it does generate, check and shrink. Its specs are only (RANGE INTEGER LOW HIGH),
;;;; (LIST-OF SPEC), (SATISFIES NAME), for which it has no generator, and the names of other specs.

(defpackage #:cl-spec
  (:use #:cl)
  (:export #:defspec #:defproperty #:defspec-function #:*generator-backend*))

(in-package #:cl-spec)

(defvar *registry* '() "Entries of the form (KIND NAME . PLIST).")
(defvar *generator-backend* :stand-in)

(define-condition cl-spec-error (error) ())
(define-condition generator-unavailable (cl-spec-error) ())

(defstruct (outcome (:conc-name property-result-))
  (status :passed) (trials 0) (rejected 0) counterexample shrunk-counterexample condition elapsed reason)

(defun function-check-result-rejected (outcome) (property-result-rejected outcome))
(defun function-check-result-failure-reason (outcome) (property-result-reason outcome))

(defun backend-default-trials (backend)
  (declare (ignore backend))
  100)

;;; The registry

(defun entry (kind name)
  (find-if (lambda (each) (and (eq (first each) kind) (eq (second each) name))) *registry*))

(defun register (kind name &rest plist)
  (let ((digest (format nil "~36R" (sxhash (write-to-string (getf plist :source-form) :pretty nil)))))
    (setf *registry* (cons (list* kind name :name name :definition-digest digest plist)
                           (remove (entry kind name) *registry*)))
    name))

(defun names (kind)
  (sort (loop for (each name) in *registry* when (eq each kind) collect name) #'string<))

(defun list-specs () (names :spec))
(defun list-properties () (names :property))
(defun list-function-specs () (names :function-spec))
(defun spec-data (name) (cddr (entry :spec name)))
(defun property-data (name) (cddr (entry :property name)))
(defun function-spec-data (name) (cddr (entry :function-spec name)))

(defun semantic-data (symbol)
  (list* :properties-about (remove-if-not (lambda (name) (member symbol (getf (property-data name) :targets)))
                                          (list-properties))
         (loop for kind in '(:spec :property :function-spec)
               append (list kind (and (entry kind symbol) symbol)))))

;;; Specs

(defun node (form)
  (list* :source-form form
         (cond ((symbolp form) (list :kind :reference :target form))
               ((string= (first form) "RANGE") (list :kind :range :base-type 'integer :min (third form) :max (fourth form)))
               ((string= (first form) "LIST-OF") (list :kind :list-of :children (list (node (second form)))))
               (t (list :kind :predicate :predicate (second form))))))

(defun generate (node)
  (destructuring-bind (&key kind target min max children &allow-other-keys) node
    (case kind
      (:reference (generate (spec-data target)))
      (:range (+ min (random (1+ (- max min)))))
      (:list-of (loop repeat (random 8) collect (generate (first children))))
      (t (error 'generator-unavailable)))))

(defun validp (node value)
  (destructuring-bind (&key kind target min max children predicate &allow-other-keys) node
    (ecase kind
      (:reference (validp (spec-data target) value))
      (:range (and (integerp value) (<= min value max)))
      (:list-of (and (listp value) (every (lambda (each) (validp (first children) each)) value)))
      (:predicate (funcall predicate value)))))

;;; Definitions

(defun clause (key clauses)
  (rest (find key clauses :key (lambda (each) (and (consp each) (first each))))))

(defun arguments (bindings)
  (loop for (variable form) in bindings collect (list :variable variable :spec (node form))))

(defmacro defspec (name form)
  `(apply #'register :spec ',name (node ',form)))

(defmacro defproperty (&whole whole name bindings &body forms)
  (let ((body (remove-if (lambda (form) (or (stringp form) (and (consp form) (keywordp (first form))))) forms))
        (variables (mapcar #'first bindings)))
    `(register :property ',name :source-form ',whole :arguments (arguments ',bindings) :body ',body
               :documentation ,(find-if #'stringp forms) :targets ',(clause :about forms)
               :kind ',(first (clause :kind forms)) :tags ',(clause :tags forms) :trials ',(first (clause :trials forms))
               :judge (lambda ,variables
                        (declare (ignorable ,@variables))
                        (if (progn ,@body) nil :false)))))

(defmacro defspec-function (&whole whole name &body clauses)
  (let ((variables (mapcar #'first (clause :args clauses)))
        (returns (first (clause :returns clauses)))
        (result (intern "RESULT")))
    `(register :function-spec ',name :source-form ',whole :arguments (arguments ',(clause :args clauses))
               :preconditions ',(clause :pre clauses) :postconditions ',(clause :post clauses) :returns (node ',returns)
               :judge (lambda ,variables
                        (if (and ,@(clause :pre clauses))
                            (let ((,result (funcall (symbol-function ',name) ,@variables)))
                              (cond ((not (validp (node ',returns) ,result)) :return-spec)
                                    ((not (and ,@(clause :post clauses))) :postcondition)))
                            :rejected)))))

;;; Runs

(defun judge (data values)
  "NIL if all is well. Otherwise the reason, and the condition if there was one."
  (handler-case (apply (getf data :judge) values)
    (error (condition) (values :condition condition))))

(defun shrink (data values reason)
  (loop for argument in (getf data :arguments)
        for place on values
        do (loop for value = (first place)
                 while value
                 do (setf (first place) (if (listp value) (rest value) (1- value)))
                 unless (and (validp (getf argument :spec) (first place)) (eq (judge data values) reason))
                   do (setf (first place) value)
                      (return)))
  values)

(defun run (data budget seed)
  (let ((*random-state* (sb-ext:seed-random-state seed))
        (outcome (make-outcome))
        (start (get-internal-real-time)))
    (flet ((named (values)
             (mapcan (lambda (argument value) (list (getf argument :variable) value)) (getf data :arguments) values)))
      (with-slots (status trials rejected counterexample shrunk-counterexample condition elapsed reason) outcome
        (loop while (and (< trials budget) (eq status :passed))
              do (let ((values (mapcar (lambda (argument) (generate (getf argument :spec))) (getf data :arguments))))
                   (incf trials)
                   (multiple-value-bind (fault signalled) (judge data values)
                     (cond ((eq fault :rejected) (incf rejected))
                           (fault (setf status (if signalled :error :failed)
                                        reason fault
                                        condition signalled
                                        counterexample (named values)
                                        shrunk-counterexample (named (shrink data values fault))))))))
        (when (and (plusp trials) (= trials rejected)) (setf status :skipped))
        (setf elapsed (/ (- (get-internal-real-time) start) internal-time-units-per-second))))
    outcome))

(defun run-property (name &key profile seed)
  (let ((data (property-data name)))
    (run data (getf (getf data :trials) profile (backend-default-trials *generator-backend*)) seed)))

(defun check-function (name &key trials seed)
  (run (function-spec-data name) (or trials (backend-default-trials *generator-backend*)) seed))
