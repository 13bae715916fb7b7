;;;; The worker as a process of its own: saving its core, and starting from it.

(in-package #:toolwright)

(defvar *sbcl-home* nil
  "Where the contribs are. SBCL may look for them beside its core, which is now in a cache.")

#-win32
(defun claim-standard-streams ()
  "Moves the protocol to descriptors that no other code, and no child process, knows of."
  (flet ((private-stream (descriptor direction)
           (let ((copy (sb-posix:dup descriptor)))
             (sb-posix:fcntl copy sb-posix:f-setfd 1) ; FD_CLOEXEC
             (sb-sys:make-fd-stream copy direction t :buffering :full :external-format :utf-8))))
    (multiple-value-prog1 (values (private-stream 0 :input) (private-stream 1 :output))
      (let ((nothing (sb-posix:open "/dev/null" sb-posix:o-rdonly)))
        (sb-posix:dup2 nothing 0)
        (sb-posix:close nothing))
      (sb-posix:dup2 2 1))))

#+win32
(defun claim-standard-streams ()
  "Windows has handles in place of descriptors, so only Lisp's own streams are moved."
  (flet ((private-stream (stream direction)
           (sb-sys:make-fd-stream (sb-sys:fd-stream-fd stream) direction t :buffering :full :external-format :utf-8)))
    (multiple-value-prog1 (values (private-stream sb-sys:*stdin* :input) (private-stream sb-sys:*stdout* :output))
      (setf sb-sys:*stdin* (make-concatenated-stream)
            sb-sys:*stdout* sb-sys:*stderr*
            sb-sys:*tty* (make-two-way-stream sb-sys:*stdin* sb-sys:*stderr*)))))

(defun end-failed-thread (condition hook)
  "The debugger hook outside any request. There is nobody to ask, so the thread ends."
  (declare (ignore hook))
  (or-nil (format sb-sys:*stderr* "~&~A~%" (note-thread-failure condition))
          (finish-output sb-sys:*stderr*))
  (if (sb-thread:main-thread-p)
      (sb-ext:exit :code 70 :abort t)
      (sb-thread:abort-thread)))

(defun load-user-setup ()
  (flet ((load-if-there (name)
           (let* ((file (probe-file (merge-pathnames (sb-ext:parse-native-namestring name) (user-homedir-pathname))))
                  (failure (and file (nth-value 1 (call-trapping (lambda () (load file)) :framesp nil)))))
             (when (and failure *connection*)
               (send-status :setup-error (format nil "~~/~A failed: ~A" name (getf failure :message)))))))
    (load-if-there ".sbclrc")
    (unless (find-package '#:quicklisp-client)
      (load-if-there "quicklisp/setup.lisp")))
  (setf sb-ext:*invoke-debugger-hook* 'end-failed-thread
        *readtable-for-loads* *readtable*))

(defun prepare-worker ()
  (load-user-setup)
  (let ((folder (or (sb-ext:posix-getenv "TOOLWRIGHT_FASLS") (sb-ext:posix-getenv "TMPDIR"))))
    ;; The server deletes the folders of processes that are gone.
    (use-private-cache (merge-pathnames (format nil "~D-~A/" (sb-unix:unix-getpid) (subseq *image-id* 0 8))
                                        (native-folder folder)))))

(defun main ()
  (setf sb-ext:*invoke-debugger-hook* 'end-failed-thread
        sb-sys::*sbcl-homedir-pathname* *sbcl-home*
        *own-process-p* t
        *package* (find-package '#:cl-user))
  (reset-objects)
  (multiple-value-bind (input output) (claim-standard-streams)
    (uiop:call-image-restore-hook)
    (cond ((member "--run-tests" sb-ext:*posix-argv* :test #'string=)
           ;; Tests must not take the flag for one of their own.
           (setf sb-ext:*posix-argv* (list (first sb-ext:*posix-argv*)))
           (uiop:setup-command-line-arguments)
           (serve-test-run input output))
          (t (serve input output #'prepare-worker))))
  ;; Threads that evaluated code started are not waited for.
  (sb-ext:exit :code 0 :abort t))

(defun warm-up ()
  "Generic functions work out their dispatch at first use, which is slow, so that is done before the core is saved."
  (dolist (code '("(progn (print 1) (fresh-line) (format t \"~A\" 2) (list 1.5 \"a\" (make-hash-table)))"
                  "(let ((table (make-hash-table))) (warn \"w\") (error \"~S\" table))"))
    (let ((params `(("code" . ,code) ("max_output_length" . 100) ("include_result_preview" . t)
                    ("preview_max_depth" . 2) ("preview_max_elements" . 8))))
      (write-json (answer (make-request 0 "eval" params)) (make-broadcast-stream))))
  (setf * nil ** nil *** nil / nil // nil /// nil + nil ++ nil +++ nil - nil))

(defun save-worker (core)
  (warm-up)
  (setf *sbcl-home* (truename (sb-int:sbcl-homedir-pathname))
        *folders-seen* (cons :none nil))
  (uiop:call-image-dump-hook)
  (sb-ext:save-lisp-and-die core :toplevel #'main))
