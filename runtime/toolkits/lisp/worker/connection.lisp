;;;; The protocol. One thread answers requests, and another reads, so that it can interrupt the first.

(in-package #:toolwright)

(defstruct (connection (:constructor make-connection (input output)))
  input output
  (write-lock (sb-thread:make-mutex :name "connection"))
  (evaluator sb-thread:*current-thread*)
  (arrived (sb-thread:make-semaphore))
  ;; The server sends one request at a time.
  (request nil)
  (closed-p nil)
  (threads-reported 0))

(defstruct (request (:constructor make-request (id method params)))
  id method params cancelled-p)

(defvar *connection* nil)
(defvar *interruptible-request* nil)

(defun send (message &optional (connection *connection*))
  ;; The text is made first, so that a failure cannot leave half a line on the wire.
  (let ((line (with-output-to-string (out) (write-json (list* :jsonrpc "2.0" message) out))))
    (sb-thread:with-mutex ((connection-write-lock connection))
      (write-line line (connection-output connection))
      (finish-output (connection-output connection)))))

(defun send-status (&rest details)
  (sb-sys:without-interrupts (send (list :method "status" :params details))))

(defun stop-if-cancelled ()
  "A throw, which unlike a condition no handler can take or mistake for a timeout of its own."
  (when (and *interruptible-request* (request-cancelled-p *interruptible-request*))
    (setf *interruptible-request* nil)
    (throw 'reply :interrupted)))

(defun cancel-request (connection)
  (when (connection-request connection)
    (setf (request-cancelled-p (connection-request connection)) t)
    (or-nil (sb-thread:interrupt-thread (connection-evaluator connection) #'stop-if-cancelled))))

(defun read-requests (connection)
  (or-nil
    (loop for line = (read-line (connection-input connection) nil)
          while line
          do (let ((message (parse-json line)))
               (cond ((equal (param "method" message) "cancel") (cancel-request connection))
                     (t (setf (connection-request connection)
                              (make-request (param "id" message) (param "method" message) (param "params" message)))
                        (sb-thread:signal-semaphore (connection-arrived connection)))))))
  (setf (connection-closed-p connection) t)
  (cancel-request connection)
  (sb-thread:signal-semaphore (connection-arrived connection)))

(defun run-request (request)
  (let ((method (or (gethash (request-method request) *methods*)
                    (refuse "unknown-method" "This image has no method ~A. Load the current toolwright.lisp into it."
                            (request-method request)))))
    (start-background-work)
    (multiple-value-bind (value failure) (call-trapping method :framesp nil)
      (when failure
        (refuse "lisp-error" "[~A] ~A" (getf failure :condition-type) (getf failure :message)))
      value)))

(defun answer (request)
  "The members of the reply to REQUEST."
  (let* ((*params* (request-params request))
         (*root* (enter-root (param "root")))
         (*captures* '())
         (*file-texts* '())
         (reply (catch 'reply
                  (let ((*interruptible-request* request))
                    (stop-if-cancelled)
                    (list :result (list :value (run-request request)
                                        :sources (or-nil (source-folder-news (param "sources_stamp")))))))))
    (if (eq reply :interrupted)
        (list :error (list :code -32800 :message "Interrupted." :data (captured-output)))
        reply)))

(defun spawn (purpose function)
  (sb-thread:make-thread function :name (concatenate 'string "toolwright " purpose)))

(defun report-threads (connection)
  "Tells the server how many threads evaluated code has left running, when that changes."
  (let ((count (count-if-not (lambda (thread)
                               (let ((name (or (sb-thread:thread-name thread) "")))
                                 (or (sb-thread:main-thread-p thread)
                                     (string= name "finalizer")
                                     (text-at-p "toolwright " name 0)
                                     (text-at-p "Swank" name 0))))
                             (sb-thread:list-all-threads))))
    (unless (= count (shiftf (connection-threads-reported connection) count))
      (send-status :leaked-threads count))))

(defun serve (input output &optional (prepare (constantly nil)))
  "Answers requests in this thread until INPUT ends."
  (let* ((connection (make-connection input output))
         (*connection* connection))
    (spawn "reader" (lambda () (read-requests connection)))
    (funcall prepare)
    (loop (sb-thread:wait-on-semaphore (connection-arrived connection))
          (when (connection-closed-p connection) (return))
          (let* ((request (connection-request connection))
                 (reply (answer request)))
            (when *own-process-p* (report-threads connection))
            (send (list* :id (request-id request) reply))))))
