;;;; From SBCL's source locations to lines. It records a top-level form's number, or the offset in octets at
;;;; which the reader started to look for the form, which may be before comments and forms that features exclude.

(in-package #:toolwright)

(defun native-path (pathname)
  (or-nil (sb-ext:native-namestring (translate-logical-pathname pathname))))

(defvar *file-texts* '()
  "The files that the request under way has read, as an alist.")

(defun file-octets (pathname)
  "The file as a string with one character for each octet, or NIL."
  (cdr (or (assoc pathname *file-texts* :test #'equal)
           (first (push (cons pathname (or-nil (uiop:read-file-string pathname :external-format :latin-1)))
                        *file-texts*)))))

(defvar *skipping-readtable*
  (let ((readtable (copy-readtable nil)))
    ;; Even a suppressed read evaluates feature expressions, and inside a form they do not matter here.
    (dolist (char '(#\+ #\-) readtable)
      (set-dispatch-macro-character #\# char
                                    (lambda (stream char argument)
                                      (declare (ignore char argument))
                                      (read stream t nil t)
                                      (values))
                                    readtable))))

(defun form-end (text start)
  (let ((*readtable* *skipping-readtable*) (*read-suppress* t))
    (nth-value 1 (read-from-string text t nil :start start :preserve-whitespace t))))

(defun text-at-p (prefix text index)
  (string= prefix text :start2 index :end2 (min (length text) (+ index (length prefix)))))

(defun block-comment-end (text start)
  (loop with depth = 0 and index = start
        do (cond ((text-at-p "#|" text index) (incf depth) (incf index 2))
                 ((text-at-p "|#" text index) (decf depth) (incf index 2))
                 (t (incf index)))
        until (or (zerop depth) (>= index (length text)))
        finally (return index)))

(defun guard-holds-p (text index)
  "Whether the #+ or #- at INDEX lets its form be read. One that needs evaluating is taken to."
  (handler-case (with-standard-io-syntax
                  (let ((*package* (find-package '#:keyword)) (*read-eval* nil))
                    (eq (char= (char text (1+ index)) #\+)
                        (and (uiop:featurep (read-from-string text t nil :start (+ index 2))) t))))
    (error () t)))

(defun form-start (text index)
  "Where the first form that is read from INDEX starts, or NIL if there is none."
  (loop while (< index (length text))
        do (setf index
                 (cond ((char<= (char text index) #\Space) (1+ index))
                       ((char= (char text index) #\;) (or (position #\Newline text :start index) (length text)))
                       ((text-at-p "#|" text index) (block-comment-end text index))
                       ((or (text-at-p "#+" text index) (text-at-p "#-" text index))
                        (let ((after-guard (form-end text (+ index 2))))
                          (if (guard-holds-p text index)
                              after-guard
                              (form-end text (form-start text after-guard)))))
                       (t (return index))))))

(defun form-starts (text)
  "Where each top-level form starts, as far as the text can be read."
  (let ((starts '()))
    (or-nil (loop for start = (form-start text 0) then (form-start text (form-end text start))
                  while start
                  do (push start starts)))
    (nreverse starts)))

(defun line-at (text index)
  (1+ (count #\Newline text :end index)))

(defun form-line (pathname &key offset number)
  "The line of a top-level form, or NIL."
  (let* ((text (file-octets pathname))
         (start (and text (cond (offset (or-nil (form-start text offset)))
                                (number (nth number (form-starts text)))))))
    (and start (line-at text start))))
