;;;; The protocol. One thread reads requests and answers them, since a hand-over would cost more than most requests
;;;; do. When one takes a while, a second thread takes over the reading, so that it can interrupt the first.

(in-package #:toolwright)

(defstruct (connection (:constructor make-connection (input output)))
  input output
  (write-lock (sb-thread:make-mutex :name "connection"))
  (evaluator sb-thread:*current-thread*)
  ;; The request under way, until one of the threads takes it out: see TAKE-READING.
  (unwatched nil)
  (started (sb-thread:make-semaphore))
  ;; What the watcher read after the request that it watched.
  (next-request nil)
  (handed-over (sb-thread:make-semaphore))
  (closed-p nil)
  (threads-reported '(() 0))
  ;; Threads that were started by calls which were then interrupted.
  (abandoned-threads '()))

(defstruct (request (:constructor make-request (id method params)))
  id method params cancelled-p)

(defconstant +seconds-unwatched+ 0.01)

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

(defun read-request (connection &optional (on-cancel (constantly nil)))
  "The next request, or NIL at the end of the input."
  (or-nil (loop for line = (read-line (connection-input connection) nil)
                for message = (and line (parse-json line))
                while message
                if (equal (param "method" message) "cancel")
                  do (funcall on-cancel)
                else
                  return (make-request (param "id" message) (param "method" message) (param "params" message)))))

(defun take-reading (connection)
  "Gives the request under way to the first thread that asks. That thread reads the next one."
  (let ((request (connection-unwatched connection)))
    (and (eq request (sb-ext:compare-and-swap (connection-unwatched connection) request nil))
         request)))

(defun watch-request (connection request)
  (flet ((cancel ()
           (setf (request-cancelled-p request) t)
           (or-nil (sb-thread:interrupt-thread (connection-evaluator connection) #'stop-if-cancelled))))
    (unless (setf (connection-next-request connection) (read-request connection #'cancel))
      (cancel))
    (sb-thread:signal-semaphore (connection-handed-over connection))))

(defun watch-requests (connection)
  (loop until (connection-closed-p connection)
        do (sb-thread:wait-on-semaphore (connection-started connection))
           (sleep +seconds-unwatched+)
           (loop while (sb-thread:try-semaphore (connection-started connection)))
           (let ((request (take-reading connection)))
             (when request (watch-request connection request)))))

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

(defun started-threads ()
  "The live threads that evaluated code has started."
  (remove-if (lambda (thread)
               (let ((name (or (sb-thread:thread-name thread) "")))
                 (or (sb-thread:main-thread-p thread)
                     (string= name "finalizer")
                     (text-at-p "toolwright " name 0)
                     (text-at-p "Swank" name 0))))
             (sb-thread:list-all-threads)))

(defun report-threads (connection earlier interruptedp)
  "Tells the server of the threads, when they change. A call that ended by itself meant to leave its own running."
  (let* ((threads (started-threads))
         (leaked (intersection threads (union (connection-abandoned-threads connection)
                                              (and interruptedp (set-difference threads earlier)))))
         (names (mapcar (lambda (thread) (or (sb-thread:thread-name thread) "unnamed")) (first-few 50 threads)))
         (state (list names (length leaked))))
    (setf (connection-abandoned-threads connection) leaked)
    (unless (equal state (shiftf (connection-threads-reported connection) state))
      (send-status :running-threads (json-array names) :leaked-threads (length leaked)))))

(defun serve-request (connection request)
  "Answers REQUEST, and returns the next one."
  (setf (connection-unwatched connection) request)
  (sb-thread:signal-semaphore (connection-started connection))
  (let* ((earlier (sb-thread:list-all-threads))
         (reply (answer request)))
    (when *own-process-p* (report-threads connection earlier (eql (getf (getf reply :error) :code) -32800)))
    (send (list* :id (request-id request) reply)))
  (cond ((take-reading connection) (read-request connection))
        (t (sb-thread:wait-on-semaphore (connection-handed-over connection))
           (connection-next-request connection))))

(defun serve (input output &optional (prepare (constantly nil)))
  "Answers requests in this thread until INPUT ends."
  (let* ((connection (make-connection input output))
         (*connection* connection)
         ;; The REPL's history, apart from that of a person who works in the same image.
         * ** *** / // /// + ++ +++ -)
    (spawn "watcher" (lambda () (watch-requests connection)))
    (unwind-protect
         (progn (funcall prepare)
                (loop for request = (read-request connection) then (serve-request connection request)
                      while request))
      (setf (connection-closed-p connection) t)
      (sb-thread:signal-semaphore (connection-started connection)))))
