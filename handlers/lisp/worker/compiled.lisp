;;;; Telling by content, where ASDF tells by date, whether a compiled file still stands for its source.

(in-package #:toolwright)

(defun digest (&rest parts)
  (sb-md5:md5sum-string (with-standard-io-syntax (write-to-string parts :readably nil)) :external-format :utf-8))

(defun file-digest (pathname)
  (or-nil (sb-md5:md5sum-file pathname)))

(defun call-with-wrapper (name wrapper function)
  "While FUNCTION runs, calls of NAME go to WRAPPER, which gets the original and the arguments."
  (let ((tag (gensym)))
    (sb-int:encapsulate name tag wrapper)
    (unwind-protect (funcall function)
      (sb-int:unencapsulate name tag))))

(defmacro with-wrapper ((name lambda-list &body wrapper) &body body)
  `(call-with-wrapper ,name (lambda ,lambda-list ,@wrapper) (lambda () ,@body)))

(defun output-of (component)
  (first (asdf:output-files (asdf:make-operation 'asdf:compile-op) component)))

(defun in-cache (pathname folder)
  "Where PATHNAME, which is in the private cache, would be if FOLDER were the cache."
  (make-pathname :directory (append (pathname-directory folder)
                                    (nthcdr (length (pathname-directory *private-cache*)) (pathname-directory pathname)))
                 :defaults pathname))

(defun copy-over (from to)
  (ensure-directories-exist to)
  (uiop:copy-file from to))

;;; The session's image

(defvar *compilations* '()
  "The source, its digest and the output of each project file that the tools compiled here, oldest first.")

(defun delete-outdated-files ()
  "Deletes the output of the first source that has changed, and all later ones, which may hold its macros."
  (let ((outdated (member-if-not (lambda (entry) (equalp (second entry) (file-digest (first entry)))) *compilations*)))
    (setf *compilations* (ldiff *compilations* outdated))
    (dolist (entry outdated)
      (uiop:delete-file-if-exists (third entry)))))

(defun call-tracking-compilations (function &optional (ready (constantly nil)))
  "READY is given a source's digest and its output, and may return a compiled file to use for it."
  (delete-outdated-files)
  (with-wrapper ('asdf/lisp-action:perform-lisp-compilation (compile operation component)
                  (let ((source (asdf:component-pathname component)))
                    (if (in-project-p source)
                        (let* ((digest (file-digest source))
                               (output (output-of component))
                               (made (funcall ready digest output)))
                          (if made (copy-over made output) (funcall compile operation component))
                          (setf *compilations* (append (remove source *compilations* :key #'first :test #'equal)
                                                       (list (list source digest output)))))
                        (funcall compile operation component))))
    (funcall function)))

;;; A test process. Its cache starts empty, and a store beside it keeps what earlier ones compiled.

(defun record-file (stored)
  (make-pathname :type "digests" :defaults stored))

(defun stored-digests (stored)
  "The digest of the source that STORED was compiled from, and that of all that had been loaded by then."
  (and (probe-file stored) (or-nil (uiop:safe-read-file-form (record-file stored)))))

(defun compile-time-only-p (source)
  "Whether SOURCE has an EVAL-WHEN whose effect loading the compiled file would not repeat."
  (let ((text (or (file-octets source) "")))
    (loop for at = (search "(eval-when" text :test #'char-equal)
            then (search "(eval-when" text :test #'char-equal :start2 (1+ at))
          while at
          thereis (flet ((situation-p (word)
                           (search word text :test #'char-equal :start2 at :end2 (position #\) text :start at))))
                    (and (situation-p "compile") (not (situation-p "load")))))))

(defun text-outside-tests (source)
  "SOURCE without its top-level tests, whose bodies cannot change how later files are compiled."
  (let ((text (or (file-octets source) "")))
    (with-output-to-string (out)
      (loop with from = 0
            for start in (and (search "test" text :test #'char-equal) (form-starts text))
            for end = (and (member (first (words-at text start 1)) '("test" "def-test" "deftest") :test #'equalp)
                           (or-nil (form-end text start)))
            when end
              do (write-string text out :start (shiftf from end) :end start)
            finally (write-string text out :start from)))))

(defun call-reusing-compilations (function store note-compiled)
  "A stored file is used only if its source, and all that was loaded before it, are as they were. Declared
dependencies are not enough: a file is compiled with every macro and constant that happens to be there."
  (let ((history nil)
        (opened '())
        (unproven (make-hash-table))
        (thread sb-thread:*current-thread*))
    (labels ((absorb (&rest parts)
               (setf history (digest history parts)))
             (absorb-files-read (function own-files)
               "Calls FUNCTION, and returns whether it read files of the project other than OWN-FILES."
               (setf opened '())
               (funcall function)
               (let ((others (set-difference (remove-if-not #'in-project-p opened) (mapcar #'probe-file own-files)
                                             :test #'equal)))
                 (when others (absorb (mapcar #'file-digest others)))))
             (compile-or-reuse (compile component)
               (let* ((source (asdf:component-pathname component))
                      (output (output-of component))
                      (stored (in-cache output store))
                      (content (file-digest source))
                      (definition (asdf:system-source-file
                                   (asdf:registered-system (asdf:primary-system-name (asdf:component-system component)))))
                      (digests (list content (absorb (text-outside-tests source) (file-digest definition) (mapcar #'string *features*)))))
                 (cond ((equalp digests (stored-digests stored)) (copy-over stored output))
                       (t (funcall note-compiled source)
                          (uiop:delete-file-if-exists stored)
                          (let ((reads-p (absorb-files-read compile (list source))))
                            (setf (gethash component unproven)
                                  (if (or reads-p (compile-time-only-p source)) (list content) digests)))))))
             (keep (component digests)
               (let ((stored (in-cache (output-of component) store)))
                 (copy-over (output-of component) stored)
                 (with-open-file (out (record-file stored) :direction :output :if-exists :supersede)
                   (with-standard-io-syntax (write digests :stream out :readably nil))))))
      (with-wrapper ('open (open &rest arguments)
                      (let ((stream (apply open arguments)))
                        (when (and stream (input-stream-p stream) (eq thread sb-thread:*current-thread*))
                          (let ((file (probe-file stream)))
                            (unless (in-folder-p file *private-cache*) (push file opened))))
                        stream))
        (with-wrapper ('asdf/lisp-action:perform-lisp-compilation (compile operation component)
                        (if (in-folder-p (output-of component) *private-cache*)
                            (compile-or-reuse (lambda () (funcall compile operation component)) component)
                            (funcall compile operation component)))
          (with-wrapper ('asdf/lisp-action:perform-lisp-load-fasl (load operation component)
                          (let ((source (asdf:component-pathname component)))
                            (absorb-files-read (lambda () (funcall load operation component)) (list source))
                            (unless (in-project-p source) (absorb (file-digest (output-of component))))
                            ;; Only now, since some files fail to load only in the process that compiled them.
                            (when (gethash component unproven) (keep component (gethash component unproven)))))
            (funcall function)))))))
