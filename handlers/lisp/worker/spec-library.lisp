;;;; Access to cl-spec. The user loads it, at any time and in any version, so each use looks its symbols up afresh.

(in-package #:toolwright)

(defparameter *spec-functions*
  '(:semantic-data :spec-data :property-data :run-property :backend-default-trials
    :property-result-status :property-result-trials :property-result-counterexample
    :property-result-shrunk-counterexample :property-result-condition :property-result-elapsed)
  "The functions without which no tool starts. The others are looked for where they are used.")

(defun spec-symbol (name)
  (and (find-package '#:cl-spec) (values (find-symbol (string name) '#:cl-spec))))

(defun spec-has-p (name)
  (fboundp (spec-symbol name)))

(defun spec-call (name &rest arguments)
  (unless (spec-has-p name)
    (refuse "unsupported" "This version of cl-spec has no ~(~A~). Load a newer one." name))
  (apply (spec-symbol name) arguments))

(defun spec-call-if-present (name &rest arguments)
  (and (spec-has-p name) (apply #'spec-call name arguments)))

(defun spec-backend ()
  (let ((symbol (spec-symbol :*generator-backend*)))
    (and (boundp symbol) (symbol-value symbol))))

(defun spec-data-of (kind name)
  "The library's record of NAME. KIND is :SPEC, :PROPERTY or :FUNCTION-SPEC."
  (unless (getf (spec-call :semantic-data name) kind)
    (refuse "not-registered" "~A is not a registered ~(~A~). Load the system that defines it, or see what there is with spec-list."
            (qualified-name name) kind))
  (spec-call (ecase kind (:spec :spec-data) (:property :property-data) (:function-spec :function-spec-data)) name))

(defun spec-digest (data)
  "A digest that misses a part of the definition could not tell a change, so it counts as none."
  (let ((digest (getf data :definition-digest)))
    (if (and (stringp digest) (getf data :definition-digest-complete t)) digest :null)))

(defun spec-name-json (symbol)
  (if symbol
      (list :package (if (symbol-package symbol) (package-name (symbol-package symbol)) :null)
            :name (symbol-name symbol)
            ;; With escapes, so that it can be passed back to a tool.
            :qualified (let ((*package* (find-package '#:keyword))) (printed symbol :limit 2000)))
      :null))

(defun spec-word (object)
  (if (symbolp object) (string-downcase object) (printed object)))

(defun home-package (symbol)
  (or (symbol-package symbol) (find-package '#:cl-user)))

(define-request "spec-environment"
  (let ((loadedp (find-package '#:cl-spec))
        (system (asdf:registered-system "cl-spec")))
    (list :cl-spec-loaded (json-boolean loadedp)
          :cl-spec-version (or (and loadedp system (asdf:component-version system)) :null)
          :backend-available (json-boolean (spec-backend))
          :missing (json-array (and loadedp (remove-if #'spec-has-p *spec-functions*)) #'spec-word)
          :lisp (format nil "~A ~A" (lisp-implementation-type) (lisp-implementation-version)))))
