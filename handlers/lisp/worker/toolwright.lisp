;;;; Loads the worker. To let the tools work in an image of your own:
;;;;
;;;;   (load "toolwright.lisp")
;;;;   (toolwright:start-listener)

(in-package #:cl-user)

#-(and sbcl sb-thread)
(error "Toolwright needs an SBCL that was built with threads.")

(dolist (module '(:asdf :sb-introspect :sb-bsd-sockets :sb-md5 #-win32 :sb-posix))
  (require module))

(let ((here *load-truename*))
  (with-standard-io-syntax
    (let ((*print-readably* nil))
      (with-compilation-unit ()
        (dolist (name '("package" "json" "capture" "printing" "names" "objects" "places" "failures" "project"
                        "notices" "connection" "eval" "inspect" "definitions" "spellings" "references" "classes"
                        "macroexpand" "systems" "compiled" "warnings" "load-system" "test-outcomes" "fiveam" "rove"
                        "prove" "run-tests" "test-process" "standard-symbol" "spec-library" "spec-read" "spec-check"
                        "startup" "listener" "main"))
          (load (make-pathname :name name :defaults here) :external-format :utf-8))))))
