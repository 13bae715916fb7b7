;;;; Saves the worker as a core, in the file that TOOLWRIGHT_CORE names.

(load (make-pathname :name "toolwright" :defaults *load-truename*))

(toolwright::save-worker (sb-ext:parse-native-namestring (sb-ext:posix-getenv "TOOLWRIGHT_CORE")))
