;;;; Lets a server work in a person's own image. A client must send the secret as its first line.

(in-package #:toolwright)

(defconstant +seconds-to-greet+ 5)

(defvar *listener* nil
  "The listening socket, its thread and its address.")
(defvar *clients* '())
(defvar *clients-lock* (sb-thread:make-mutex :name "clients"))

(defun make-secret ()
  (or (or-nil (with-open-file (in "/dev/urandom" :element-type '(unsigned-byte 8))
                (format nil "~(~{~2,'0X~}~)" (loop repeat 16 collect (read-byte in)))))
      (random-hex)))

(defun knows-secret-p (stream secret)
  "Reads no more than the secret's length, and takes as long wherever the first difference is."
  (or-nil (sb-sys:with-deadline (:seconds +seconds-to-greet+)
            (zerop (loop for expected across (format nil "~A~%" secret)
                         sum (logxor (char-code expected) (char-code (read-char stream))))))))

(defun disconnect (socket)
  (or-nil (sb-bsd-sockets:socket-shutdown socket :direction :io)))

(defun serve-client (socket secret)
  (unwind-protect
       (let ((stream (sb-bsd-sockets:socket-make-stream socket :input t :output t :buffering :full
                                                               :element-type 'character :external-format :utf-8)))
         (when (knows-secret-p stream secret)
           (setf (sb-bsd-sockets:sockopt-tcp-nodelay socket) t)
           ;; A handler here would take the errors of evaluated code, so a lost connection is caught by the hook.
           (call-trapping (lambda ()
                            (write-line "welcome" stream)
                            (finish-output stream)
                            (serve stream stream))
                          :framesp nil)))
    (sb-thread:with-mutex (*clients-lock*)
      (setf *clients* (remove socket *clients*)))
    (disconnect socket)
    (or-nil (sb-bsd-sockets:socket-close socket :abort t))))

(defun accept-clients (listening secret)
  (loop (let ((socket (or-nil (sb-bsd-sockets:socket-accept listening))))
          (cond (socket (sb-thread:with-mutex (*clients-lock*) (push socket *clients*))
                        (spawn "client" (lambda () (serve-client socket secret))))
                ;; The process may be out of descriptors for a while.
                (t (sleep 0.1))))))

(defun start-listener (&key (port 0))
  "Listens on loopback, and prints and returns the address to give to the server. Whoever has it can run code here."
  (unless *listener*
    (let ((socket (make-instance 'sb-bsd-sockets:inet-socket :type :stream :protocol :tcp))
          (secret (make-secret)))
      #-win32 (setf (sb-bsd-sockets:sockopt-reuse-address socket) t)
      (sb-bsd-sockets:socket-bind socket #(127 0 0 1) port)
      (sb-bsd-sockets:socket-listen socket 8)
      (setf *listener* (list socket
                             (spawn "listener" (lambda () (accept-clients socket secret)))
                             (format nil "127.0.0.1:~D/~A" (nth-value 1 (sb-bsd-sockets:socket-name socket)) secret)))))
  (format t "~&Start the server with MCP_LISP_ATTACH=~A~%" (third *listener*))
  (finish-output)
  (third *listener*))

(defun stop-listener ()
  "Stops listening, and disconnects every server."
  (when *listener*
    (destructuring-bind (socket thread address) (shiftf *listener* nil)
      (declare (ignore address))
      (sb-thread:terminate-thread thread)
      (sb-thread:join-thread thread :default nil :timeout 1)
      (sb-bsd-sockets:socket-close socket)
      (sb-thread:with-mutex (*clients-lock*) (mapc #'disconnect *clients*))))
  (values))
