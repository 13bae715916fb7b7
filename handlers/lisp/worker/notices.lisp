;;;; What happens in the image between calls, or beside one, and which the next result tells.

(in-package #:toolwright)

(defconstant +most-notices+ 10)

(defvar *notices* '())
(defvar *notices-dropped* 0)
(defvar *notices-lock* (sb-thread:make-mutex :name "notices"))

(defun add-notice (control &rest arguments)
  (let ((text (apply #'format nil control arguments)))
    (sb-thread:with-mutex (*notices-lock*)
      (if (< (length *notices*) +most-notices+) (push text *notices*) (incf *notices-dropped*)))
    text))

(defun take-notice-texts ()
  (sb-thread:with-mutex (*notices-lock*)
    (let ((dropped (shiftf *notices-dropped* 0)))
      (append (reverse (shiftf *notices* '()))
              (and (plusp dropped) (list (format nil "~D more thread~:P ended with an error." dropped)))))))

(defun take-notices ()
  "Members for a result."
  (let ((texts (append (take-notice-texts) (and *work-under-way* (list *work-under-way*)))))
    (and texts (list :notices (json-array texts)))))

(defun note-thread-failure (condition)
  "Call this before the thread unwinds. Returns the notice."
  (let* ((*file-texts* '())
         (frame (find-if-not #'implementation-frame-p (or-nil (snapshot-frames (live-frames) (constantly t)))))
         (file (and frame (location-file (snapshot-location frame)))))
    (add-notice "~:[A thread~;~:*The thread ~S~] ended with [~A] ~A~@[~%  in ~A~]~@[ at ~A~]~@[:~D~]"
                (sb-thread:thread-name sb-thread:*current-thread*) (type-name condition) (report-of condition 1000)
                (and frame (printed (snapshot-name frame)))
                (and file (native-path file))
                (and file (location-line (snapshot-location frame) file)))))
