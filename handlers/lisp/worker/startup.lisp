;;;; Work that a worker starts in the background at its first request: Swank, and the init hook.

(in-package #:toolwright)

(defvar *started* '()
  "The kinds of background work that have been started in this image.")

(defun in-background (purpose function on-failure)
  "Returns once the thread holds the load lock, so that a load which is asked for next comes after it."
  (let ((connection *connection*)
        (root *root*)
        (earlier (sb-thread:mutex-owner *load-lock*))
        (locked (sb-thread:make-semaphore)))
    (spawn purpose
           (lambda ()
             (let ((*connection* connection) (*root* root) (*file-texts* '()))
               (with-load-lock
                 (sb-thread:signal-semaphore locked)
                 (let ((failure (getf (attempt-load function) :failure)))
                   (when failure (funcall on-failure (getf failure :message))))))))
    (unless earlier (sb-thread:wait-on-semaphore locked))))

(defun start-swank ()
  (in-background "swank"
                 (lambda ()
                   (unless (find-package '#:swank) (asdf:load-system "swank"))
                   (send-status :swank-port (uiop:symbol-call '#:swank '#:create-server :port 0 :dont-close t)))
                 (lambda (message) (send-status :swank-error message))))

(defun run-init-hook (hook)
  (use-project-definitions (param "definitions" hook))
  (asdf:load-system (locate-system (param "system" hook)))
  (let* ((package-name (param "package" hook))
         (*package* (or (package-named package-name) (error "~A" (no-package-message package-name)))))
    (with-input-from-string (in (or (param "eval" hook) ""))
      (loop for form = (read in nil in) until (eq form in) do (eval form)))
    (let ((value (and (param "entry" hook)
                      (multiple-value-bind (name prefix) (split-symbol-text (trim (param "entry" hook)))
                        (uiop:symbol-call (or prefix *package*) name)))))
      (setf *work-under-way* nil)
      (send-status :init-state "running" :init-port (and (typep value '(integer 0 65535)) value)))))

(defun start-init-hook (hook)
  (setf *work-under-way*
        (format nil "The init hook is still loading ~A, so its definitions may be missing. load-system waits for it."
                (param "system" hook)))
  (send-status :init-state "loading")
  (in-background "init hook"
                 (lambda () (run-init-hook hook))
                 (lambda (message)
                   (add-notice "The init hook failed: ~A" message)
                   (setf *work-under-way* nil)
                   (send-status :init-state "failed" :init-error message))))

(defun start-background-work ()
  (flet ((first-time-p (name)
           (and (param name) (not (member name *started* :test #'string=)) (push name *started*))))
    (when (first-time-p "init") (start-init-hook (param "init")))
    (when (first-time-p "swank") (start-swank))))
