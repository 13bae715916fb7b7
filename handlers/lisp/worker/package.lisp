(defpackage #:toolwright
  (:use #:cl)
  (:export #:start-listener #:stop-listener))

(in-package #:toolwright)

(defvar *methods* (make-hash-table :test 'equal)
  "The function that answers each request, by the request's method.")

(defvar *params* nil
  "The parameters of the request under way.")

(defun param (name &optional (object *params*))
  "A member of a JSON object. An empty string counts as absent."
  (let ((value (cdr (assoc name object :test #'string=))))
    (if (equal value "") nil value)))

(defmacro define-request (method &body body)
  `(setf (gethash ,method *methods*) (lambda () ,@body)))

(defvar *work-under-way* nil
  "A sentence, while something loads in the background that may explain why a definition is missing.")

(defun refuse (code control &rest arguments)
  "Ends the request with an expected failure. It is a throw, so that no handler of the user's can take it."
  (throw 'reply
    (list :error (list :code -32000
                       :message (let ((*print-pretty* nil)) (format nil "~?~@[ ~A~]" control arguments *work-under-way*))
                       :data (list :code code)))))

(defun call-guarded (function on-failure)
  "Calls FUNCTION. If it fails or reaches the debugger, unwinds and calls ON-FAILURE with the condition."
  (funcall on-failure
           (block failed
             (flet ((fail (condition &optional hook)
                      (declare (ignore hook))
                      (return-from failed condition)))
               (let ((sb-ext:*invoke-debugger-hook* #'fail))
                 (handler-bind ((serious-condition #'fail))
                   (return-from call-guarded (funcall function))))))))

(defmacro or-nil (&body body)
  "Like IGNORE-ERRORS, but it also survives BREAK and an exhausted stack."
  `(call-guarded (lambda () ,@body) (constantly nil)))

(defun first-few (count list)
  (loop for item in list repeat count collect item))

(defun random-hex ()
  "128 unpredictable bits, as 32 digits."
  (format nil "~(~32,'0X~)" (random (ash 1 128) (make-random-state t))))
