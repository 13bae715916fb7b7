;;;; Tests run in a process of their own, started from the worker's core. An image that has been worked in still has
;;;; deleted functions, old constants and old structures, and would pass what a clean build fails.

(in-package #:toolwright)

(defconstant +seconds-to-unwind+ 0.2)

(defun write-datum (datum stream)
  (let ((text (with-standard-io-syntax (write-to-string datum :readably nil))))
    ;; UTF-8 has no encoding for a surrogate.
    (write-line (substitute-if #\? (lambda (char) (<= #xD800 (char-code char) #xDFFF)) text) stream)
    (finish-output stream)))

(defun read-datum (stream)
  (or-nil (with-standard-io-syntax
            (let ((*read-eval* nil)) (read stream nil)))))

(defun cache-folder (name)
  (merge-pathnames (make-pathname :directory (list :relative name)) *private-cache*))

;;; In the test process

(defun use-system-locations (registry locations)
  "Lets ASDF find the systems that the session's image was told of."
  (setf asdf:*central-registry* (append (mapcar #'native-folder registry) asdf:*central-registry*))
  (flet ((locate (name)
           (let ((path (cdr (assoc name locations :test #'string=))))
             (and path (probe-file (sb-ext:parse-native-namestring path))))))
    (setf asdf:*system-definition-search-functions*
          (cons #'locate asdf:*system-definition-search-functions*))))

(defun folder-of-system (name)
  "Found without reading the definition, whose faults the load is to report."
  (let ((file (or-nil (nth-value 2 (asdf:locate-system (asdf:primary-system-name name))))))
    (and file (uiop:pathname-directory-pathname (probe-file file)))))

(defun stop-with-worker (input)
  "The worker closes INPUT to stop the run, and so does its death."
  (let ((main sb-thread:*current-thread*))
    (spawn "watcher" (lambda ()
                       (or-nil (loop while (read-line input nil)))
                       (or-nil (sb-thread:interrupt-thread main (lambda () (ignore-errors (throw 'reply nil)))))
                       (sleep +seconds-to-unwind+)
                       (sb-ext:exit :code 1 :abort t)))))

(defun serve-test-run (input output)
  (destructuring-bind (&key params cache store registry locations) (read-datum input)
    (stop-with-worker input)
    (let ((*params* params)
          (*root* (enter-root (param "root" params)))
          (compiled '()))
      (setf *test-process-p* t)
      (load-user-setup)
      (use-private-cache (native-folder cache))
      (use-system-locations registry locations)
      (let ((report (catch 'reply
                      (call-capturing-tests
                       (lambda ()
                         (asdf:upgrade-asdf)
                         (setf *folder-under-test* (folder-of-system (param "system")))
                         (call-reusing-compilations (lambda () (load-and-run-tests (param "system")))
                                                    (native-folder store)
                                                    (lambda (source) (push source compiled))))))))
        (write-datum (list :report (and report (list* :recompiled (json-array (reverse compiled) #'native-path) report))
                           :output (captured-output))
                     output)))))

;;; In the worker

(defun test-run-request ()
  (list :params *params*
        :cache (native-path (cache-folder "test-run"))
        :store (native-path (cache-folder "test-store"))
        :registry (remove nil (mapcar (lambda (entry) (or-nil (native-path (truename (eval entry)))))
                                      asdf:*central-registry*))
        :locations (loop for system in (known-systems)
                         for file = (asdf:system-source-file system)
                         when (and file (not (in-project-p file)))
                           collect (cons (asdf:component-name system) (native-path file)))))

(defun adopt-output (output)
  "Puts what the test process captured into this request's streams."
  (loop for (key text) on output by #'cddr
        do (let ((stream (make-capture +most-characters+)))
             (write-string text stream)
             (setf (getf *captures* key) stream))))

(defun end-test-process (process)
  ;; The group also holds the programs that tests left running.
  (or-nil (sb-ext:process-kill process 9 #-win32 :process-group))
  (loop repeat 200 while (sb-ext:process-alive-p process) do (sleep 0.001))
  (or-nil (sb-ext:process-close process)))

(defun crash-report (process)
  (loop repeat 1000 while (sb-ext:process-alive-p process) do (sleep 0.001))
  (list :crash (format nil "The test process ended with ~:[exit code~;signal~] ~A before it had a result."
                       (eq (sb-ext:process-status process) :signaled) (sb-ext:process-exit-code process))))

(defun run-test-process ()
  (uiop:delete-directory-tree (cache-folder "test-run") :validate t :if-does-not-exist :ignore)
  (let ((process nil) (reply nil))
    (unwind-protect
         (progn
           (sb-sys:without-interrupts
             (setf process (sb-ext:run-program sb-ext:*runtime-pathname*
                                               (list "--core" (native-path sb-ext:*core-pathname*) "--noinform"
                                                     "--disable-ldb" "--end-runtime-options" "--run-tests")
                                               :input :stream :output :stream :error t :wait nil :external-format :utf-8)))
           (or-nil (write-datum (test-run-request) (sb-ext:process-input process)))
           (setf reply (read-datum (sb-ext:process-output process)))
           (or (getf reply :report) (crash-report process)))
      (when process
        (or-nil (close (sb-ext:process-input process) :abort t))
        (adopt-output (getf (or reply (read-datum (sb-ext:process-output process))) :output))
        (end-test-process process)))))

(defun load-tested-code (name)
  "Brings this image up to date with the files that the test process compiled. Returns the outcome of the load."
  (flet ((compiled-for-tests (digest output)
           (let ((stored (in-cache output (cache-folder "test-store"))))
             (and (equalp digest (first (stored-digests stored))) stored))))
    (call-with-streams
     (lambda () (attempt-load (lambda () (call-tracking-compilations (lambda () (reload-tests name)) #'compiled-for-tests))))
     (make-broadcast-stream))))

(defun run-tests-apart (name)
  (let ((report (run-test-process)))
    (if (or (getf report :load) (getf report :crash))
        report
        (list* :image-load (load-tested-code name) report))))

(define-request "run-tests"
  (let* ((name (param "system"))
         (report (with-load-lock
                   (use-project-definitions (param "definitions"))
                   (if (and *own-process-p* (not (param "in_image")))
                       (run-tests-apart name)
                       (call-capturing-tests
                        (lambda () (call-tracking-compilations (lambda () (load-and-run-tests name)))))))))
    (dolist (entry (remove nil (cons (getf report :failures-index-rest) (coerce (getf report :failures-index) 'list))))
      (setf (getf entry :object-id) (object-id (getf entry :object-id))))
    (append report (captured-output) (take-notices))))
