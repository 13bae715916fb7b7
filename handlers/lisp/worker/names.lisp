;;;; Finding packages and symbols by name. The reader is not used, since it would intern.

(in-package #:toolwright)

(defun trim (text)
  (string-trim '(#\Space #\Tab #\Newline #\Return) text))

(defun package-named (name)
  (let ((name (string-left-trim "#:" (trim name))))
    (or (find-package name)
        (find-package (string-upcase name))
        (find name (list-all-packages) :key #'package-name :test #'string-equal))))

(defun no-package-message (name)
  (format nil "There is no package named ~A. If a system defines it, call load-system first." name))

(defun split-symbol-text (text)
  "The name and the package prefix, if any, as the standard reader would take them."
  (let ((name (make-string-output-stream)) prefix barred escaped)
    (loop for char across text
          do (cond ((shiftf escaped nil) (write-char char name))
                   ((char= char #\\) (setf escaped t))
                   ((char= char #\|) (setf barred (not barred)))
                   (barred (write-char char name))
                   ((char= char #\:) (unless prefix (setf prefix (get-output-stream-string name))))
                   (t (write-char (char-upcase char) name))))
    (values (get-output-stream-string name) (if (equal prefix "") "KEYWORD" prefix))))

(defun existing-symbol (text package-name)
  "The symbol that TEXT names. One colon reaches internal symbols too."
  (flet ((existing-package (name)
           (or (package-named name) (refuse "no-package" "~A" (no-package-message name)))))
    (multiple-value-bind (name prefix) (split-symbol-text (string-left-trim "#'" (trim text)))
      ;; The given package may have a local nickname for the prefix.
      (let* ((*package* (or (and prefix package-name (package-named package-name))
                            (existing-package (or (and (not prefix) package-name) "CL-USER"))))
             (package (if prefix (existing-package prefix) *package*)))
        (multiple-value-bind (symbol status) (find-symbol name package)
          (unless status
            (refuse "no-symbol" "There is no symbol ~A in ~A. ~:[Load the system that defines it, or name its package.~;~:*Try ~{~A~^ or ~}.~]"
                    name (package-name package) (first-few 5 (mapcar #'qualified-name (find-all-symbols name)))))
          symbol)))))

(defun existing-name (text package-name)
  "A symbol, or for text such as \"(setf thing)\", that function name."
  (let ((text (trim text)))
    (if (and (> (length text) 6) (string-equal "(setf " text :end2 6))
        (list 'setf (existing-symbol (string-right-trim ")" (subseq text 6)) package-name))
        (existing-symbol text package-name))))

(defun library-symbol (package name)
  "A symbol of a library that is loaded after the worker."
  (uiop:find-symbol* (string name) package))
