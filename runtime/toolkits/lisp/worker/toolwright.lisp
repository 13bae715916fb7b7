;;;; People's init files load the worker by this path, so it stays. The worker is in handlers/lisp/worker/.

(load (merge-pathnames (make-pathname :directory '(:relative :up :up :up :up "handlers" "lisp" "worker"))
                       *load-truename*))
