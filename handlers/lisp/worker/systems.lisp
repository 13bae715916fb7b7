;;;; Making ASDF see what is on disk now.

(in-package #:toolwright)

(defvar *load-lock* (sb-thread:make-mutex :name "loading systems")
  "ASDF is not safe to use from two threads, and the init hook and Swank load in the background.")

(defmacro with-load-lock (&body body)
  `(sb-thread:with-recursive-lock (*load-lock*) ,@body))

(defun source-files (component)
  (typecase component
    (asdf:cl-source-file (list component))
    (asdf:parent-component (mapcan #'source-files (asdf:component-children component)))))

(defun family-of (name)
  "The registered systems that share NAME's primary system."
  (remove (asdf:primary-system-name name) (known-systems)
          :key (lambda (system) (asdf:primary-system-name (asdf:component-name system)))
          :test-not #'string=))

(defun compiled-file (file)
  (let ((output (or-nil (first (asdf:output-files (asdf:make-operation 'asdf:compile-op) file)))))
    (and output (equal (pathname-type output) (uiop:compile-file-type)) (probe-file output))))

(defun delete-compiled-files (systems test)
  "Deletes each compiled file for which TEST, given its source and itself, is true. Returns how many."
  (loop for file in (mapcan #'source-files systems)
        for compiled = (compiled-file file)
        count (and compiled (funcall test (asdf:component-pathname file) compiled) (delete-file compiled))))

(defun same-second-p (source compiled)
  "Dates count whole seconds, and ASDF trusts a compiled file that is just as old as its source."
  (eql (or-nil (file-write-date source)) (file-write-date compiled)))

(defun delete-doubtful-files (name)
  (delete-compiled-files (union (family-of name)
                                (remove-if-not #'in-project-p (known-systems) :key #'asdf:system-source-directory))
                         #'same-second-p))

(defvar *forgotten-from* (make-hash-table :test 'equal)
  "The .asd file of each system that was forgotten, in case reading it again fails.")

(defun definition-file (name)
  "The .asd file to read for NAME: the project's, else the one that it came from."
  (flet ((registered (name)
           (let* ((system (asdf:registered-system name))
                  (file (if system (asdf:system-source-file system) (gethash name *forgotten-from*))))
             (and file (probe-file file)))))
    (let ((primary (asdf:primary-system-name name)))
      (or (find-project-definition primary) (registered primary) (registered name)))))

(defun forget-system (name)
  "Forgets NAME and its family, and reads their definition again, since ASDF may have no way to find it."
  (let ((file (definition-file name))
        (family (family-of name)))
    (when file
      (dolist (member (mapcar #'asdf:component-name family))
        (setf (gethash member *forgotten-from*) file)
        (asdf:clear-system member))
      (asdf:load-asd file))))

(defun defines-system-p (file name)
  (let ((text (or (file-octets file) "")))
    (loop for at = (search "defsystem" text :test #'char-equal) then (search "defsystem" text :test #'char-equal :start2 (1+ at))
          while at
          thereis (string-equal name (first (words-at text (+ at (length "defsystem")) 1))))))

(defun words-at (text start count)
  "The next COUNT names in TEXT, with no punctuation or package prefix."
  (loop for word in (uiop:split-string (subseq text start (min (length text) (+ start 300)))
                                       :separator '(#\Space #\Tab #\Newline #\Return #\( #\) #\"))
        unless (string= word "")
          collect (subseq word (1+ (or (position #\: word :from-end t) -1))) into words
        until (= (length words) count)
        finally (return words)))

(defun locate-system (name)
  "Signals an error if there is no such system. A project may define it in a file of another name."
  (or (asdf:find-system name nil)
      (let ((file (find-if (lambda (file) (defines-system-p file name)) (project-definition-files))))
        (when file (asdf:load-asd file))
        (asdf:find-system name))))

(defun direct-dependencies (system)
  "Those that can be found. This reads definitions, and loads no system."
  (loop for spec in (append (asdf:system-defsystem-depends-on system) (asdf:system-depends-on system))
        for dependency = (or-nil (asdf/find-component:resolve-dependency-spec system spec))
        when (typep dependency 'asdf:system)
          collect dependency))

(defun dependency-closure (systems &optional (dependencies #'direct-dependencies))
  "SYSTEMS and all that they depend on, nearest first."
  ;; Within one session, ASDF looks for each system only once.
  (asdf/session:with-asdf-session ()
    (let ((seen (make-hash-table :test 'eq)))
      (flet ((unseen (candidates)
               (loop for system in candidates
                     unless (shiftf (gethash system seen) t) collect system)))
        (loop for level = (unseen systems) then (unseen (loop for system in level append (funcall dependencies system)))
              while level
              append level)))))
