;;;; The session's project: its root, its system definitions, and where its compiled files go.

(in-package #:toolwright)

(defvar *own-process-p* nil
  "False in a person's own image, whose working folder and compiled files stay as they are.")
(defvar *root* nil
  "The root of the request under way.")
(defvar *working-folder* nil)
(defvar *folder-under-test* nil
  "In a test process, that of the system, which counts as the project's even if it is outside the root.")
(defvar *definition-files* (make-hash-table :test 'equal :synchronized t)
  "For each root, the .asd files that were last found under it, nearest first.")
(defvar *private-cache* nil)
(defvar *shared-cache* nil)
(defvar *readtable-for-loads* nil
  "The one that the worker started with, so that a switch at the REPL does not change how files are read.")

(defun native-folder (path)
  (sb-ext:parse-native-namestring path nil #p"" :as-directory t))

(defun in-folder-p (pathname folder)
  (and pathname folder
       (let ((inner (pathname-directory pathname))
             (outer (pathname-directory folder)))
         (equal outer (first-few (length outer) inner)))))

(defun in-project-p (pathname)
  (or (in-folder-p pathname (or *root* *working-folder*))
      (in-folder-p pathname *folder-under-test*)))

(defun enter-root (path)
  "Returns the root's pathname. The working folder follows it, but code may move it until the root next changes."
  (let ((root (and path (native-folder path))))
    (when (and root *own-process-p* (not (equal root *working-folder*)))
      (or-nil (uiop:chdir root))
      (setf *working-folder* root
            *default-pathname-defaults* root))
    root))

(defun project-definition-files ()
  (and *root* (values (gethash *root* *definition-files*))))

(defun find-project-definition (name)
  "One of ASDF's search functions. It comes first, so that the root's definitions outrank all others."
  (let ((file (find (asdf:primary-system-name name) (project-definition-files) :key #'pathname-name :test #'string=)))
    (and file (probe-file file)
         (or (asdf/package-inferred-system:sysdef-package-inferred-system-search name) file))))

(defun translate-output (pathname)
  "A project's files are compiled afresh by each worker, since what one image made may depend on its history."
  (if (and (in-project-p pathname) (not (in-folder-p pathname *private-cache*)))
      (make-pathname :directory (append (pathname-directory *private-cache*) (rest (pathname-directory pathname)))
                     :device (pathname-device *private-cache*)
                     :defaults pathname)
      (let ((uiop:*user-cache* *shared-cache*))
        (asdf:apply-output-translations pathname))))

(defun use-project-definitions (paths)
  (when *root*
    (setf (gethash *root* *definition-files*) (mapcar #'sb-ext:parse-native-namestring paths)))
  (setf asdf:*system-definition-search-functions*
        (cons 'find-project-definition (remove 'find-project-definition asdf:*system-definition-search-functions*))))

(defun use-private-cache (folder)
  ;; Rove finds a test's source file by taking *USER-CACHE* off the front of the compiled file's name.
  (setf *private-cache* folder
        *shared-cache* (shiftf uiop:*user-cache* folder)
        uiop:*output-translation-function* 'translate-output))

(defun known-systems ()
  (asdf/system-registry:registered-systems*))

(defvar *folders-seen* (cons :none nil)
  "The systems that were registered at the last look, and a stamp for that state.")

(defun source-folder-news (known-stamp)
  "The folders of all registered systems, unless the caller has them already."
  (let ((systems (known-systems)))
    (unless (equal systems (car *folders-seen*))
      (setf *folders-seen* (cons systems (random-hex))))
    (unless (equal known-stamp (cdr *folders-seen*))
      (let ((folders (remove nil (mapcar #'asdf:system-source-directory systems))))
        (list :stamp (cdr *folders-seen*)
              :folders (json-array (remove nil (mapcar #'native-path (remove-duplicates folders :test #'equal)))))))))
