;;;; Printing runs the user's methods, so it is bounded and guarded, and inherits no printer setting.

(in-package #:toolwright)

(defconstant +deepest-print+ 500)

(defun type-name (object)
  (with-standard-io-syntax
    (write-to-string (class-name (class-of object)) :readably nil)))

(defun print-bounded (printer object limit)
  "What PRINTER writes to the stream that it is given, up to LIMIT characters. A failure names OBJECT's type."
  (let ((stream (make-capture limit :stop))
        (package (if (package-name *package*) *package* (find-package '#:cl-user))))
    (call-guarded (lambda ()
                    (catch (capture-buffer stream)
                      (with-standard-io-syntax
                        (let ((*package* package) (*print-readably* nil) (*print-right-margin* 100))
                          (funcall printer stream))))
                    (captured-text stream))
                  (lambda (condition)
                    (format nil "#<unprintable ~A: printing it signalled ~A>"
                            (type-name object) (type-name condition))))))

(defun printed (object &key (limit 200) level length pretty)
  (print-bounded (lambda (stream)
                   (write object :stream stream
                                 :circle (not (typep object '(or number symbol character string)))
                                 :pretty pretty
                                 :level (min (or level +deepest-print+) +deepest-print+)
                                 ;; The search for cycles writes nothing, so only this bounds it.
                                 :length (min (or length limit) limit)))
                 object limit))

(defun summary (object)
  (printed object :level 3 :length 10))

(defun report-of (object &optional (limit 4000))
  "The message of a condition or a restart."
  (print-bounded (lambda (stream)
                   (let ((*print-pretty* t) (*print-level* 8) (*print-length* 50))
                     (princ object stream)))
                 object limit))

(defun qualified-name (symbol)
  (if (symbol-package symbol)
      (concatenate 'string (package-name (symbol-package symbol)) "::" (symbol-name symbol))
      (symbol-name symbol)))

(defun shorten-middle (text limit)
  (if (<= (length text) limit)
      text
      (format nil "~A ...(~D characters left out)... ~A"
              (subseq text 0 (floor limit 2)) (- (length text) limit) (subseq text (- (length text) (ceiling limit 2))))))
