;;;; Output streams that keep a bounded amount, however much is written to them.

(in-package #:toolwright)

(defconstant +most-characters+ 1000000
  "No text is longer, whatever was asked for, so that an answer stays within the server's limit.")

(defstruct (buffer (:constructor make-buffer (limit overflow)))
  (limit 0 :type fixnum)
  ;; :DROP loses the end, :SLIDE loses the start, and :STOP throws to the buffer.
  (overflow :drop)
  (text (make-string 32) :type (simple-array character (*)))
  (fill 0 :type fixnum)
  (column 0 :type fixnum)
  (cut-p nil)
  ;; Code may hand its output stream to other threads.
  (lock (sb-thread:make-mutex)))

(defun buffer-add (buffer char)
  (with-accessors ((text buffer-text) (fill buffer-fill) (limit buffer-limit)) buffer
    (setf (buffer-column buffer) (if (char= char #\Newline) 0 (1+ (buffer-column buffer))))
    (when (>= fill limit)
      (setf (buffer-cut-p buffer) t)
      (ecase (buffer-overflow buffer)
        (:drop (return-from buffer-add))
        (:stop (throw buffer nil))
        (:slide (when (>= fill (* 2 limit))
                  (replace text text :start2 limit :end2 fill)
                  (decf fill limit)))))
    (when (= fill (length text))
      (setf text (replace (make-string (* 2 fill)) text)))
    (setf (schar text fill) char)
    (incf fill)))

(defclass capture (sb-gray:fundamental-character-output-stream)
  ((buffer :initarg :buffer :reader capture-buffer)))

(defun make-capture (limit &optional (overflow :drop))
  (make-instance 'capture :buffer (make-buffer (min limit +most-characters+) overflow)))

(defmethod sb-gray:stream-write-char ((stream capture) char)
  (let ((buffer (capture-buffer stream)))
    (sb-thread:with-recursive-lock ((buffer-lock buffer))
      (buffer-add buffer char)))
  char)

(defmethod sb-gray:stream-write-string ((stream capture) string &optional (start 0) end)
  (let ((buffer (capture-buffer stream)))
    (sb-thread:with-recursive-lock ((buffer-lock buffer))
      (loop for index from start below (or end (length string))
            do (buffer-add buffer (char string index)))))
  string)

(defmethod sb-gray:stream-line-column ((stream capture))
  (buffer-column (capture-buffer stream)))

(defun captured-text (stream)
  "What was kept, with a mark where text is missing."
  (let* ((buffer (capture-buffer stream))
         (limit (buffer-limit buffer))
         (kept (sb-thread:with-recursive-lock ((buffer-lock buffer))
                 (subseq (buffer-text buffer) (max 0 (- (buffer-fill buffer) limit)) (buffer-fill buffer)))))
    (cond ((or (zerop limit) (not (buffer-cut-p buffer))) kept)
          ((eq (buffer-overflow buffer) :slide) (concatenate 'string "(truncated)..." kept))
          (t (concatenate 'string kept "...(truncated)")))))

(defvar *captures* '()
  "The streams of the request under way, as a plist. An interrupted request still reports what they hold.")

(defun captured-output ()
  (loop for (key stream) on *captures* by #'cddr
        collect key
        collect (captured-text stream)))

(defun call-with-streams (function output &key (errors output) (debug output))
  "Calls FUNCTION with every standard stream redirected. Reading from one gives end of file."
  (let* ((*standard-input* (make-concatenated-stream))
         (*standard-output* output)
         (*trace-output* output)
         (*error-output* errors)
         (*terminal-io* (make-two-way-stream *standard-input* output))
         (*query-io* *terminal-io*)
         (*debug-io* (make-two-way-stream *standard-input* debug)))
    (funcall function)))
