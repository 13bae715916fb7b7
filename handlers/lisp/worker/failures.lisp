;;;; What happens in place of the debugger: the condition, its restarts and the stack are recorded.

(in-package #:toolwright)

(defconstant +most-frames+ 20)
(defconstant +most-locals+ 50)

(declaim (notinline call-as-stack-bottom))
(defun call-as-stack-bottom (function)
  "Backtraces end above this function's frame, which a tail call would remove."
  (declare (optimize (debug 3)))
  (multiple-value-prog1 (funcall function)))

(defun frame-name (frame)
  (sb-di:debug-fun-name (sb-di:frame-debug-fun frame)))

(defun evaluator-frame-p (frame)
  (let ((name (frame-name frame)))
    (or (member name '(eval sb-int:simple-eval-in-lexenv sb-impl::%simple-eval sb-impl::simple-eval-progn-body
                       sb-impl::simple-eval-locally))
        (eq (symbol-package-of (if (consp name) (car (last name)) name)) (find-package '#:toolwright)))))

(defun symbol-package-of (object)
  (and (symbolp object) (symbol-package object)))

(defun live-frames ()
  "The frames from the one that signalled down to the submitted form."
  (let ((top (if (sb-di:frame-p sb-debug:*stack-top-hint*) sb-debug:*stack-top-hint* (sb-di:top-frame)))
        (outermost-first '()))
    (loop for frame = top then (sb-di:frame-down frame)
          until (or (null frame) (eq (frame-name frame) 'call-as-stack-bottom))
          do (push frame outermost-first))
    (nreverse (member-if-not #'evaluator-frame-p outermost-first))))

(defun frame-variables (frame)
  "An alist of the variables that have a value at this point."
  (let ((location (sb-di:frame-code-location frame)))
    (loop for variable across (or (sb-di::debug-fun-debug-vars (sb-di:frame-debug-fun frame)) #())
          when (eq (sb-di:debug-var-validity variable location) :valid)
            collect (cons (sb-di:debug-var-symbol variable) (sb-di:debug-var-value variable frame)))))

(defstruct (snapshot (:constructor make-snapshot (index name location variables)))
  index name location variables)

(defun snapshot-frames (frames drop-value-p)
  "The innermost frames and the outermost, without the variables whose values DROP-VALUE-P picks."
  (loop for (frame . outer) on frames
        for index from 0
        when (or (< index (1- +most-frames+)) (null outer))
          collect (make-snapshot index (frame-name frame) (sb-di:frame-code-location frame)
                                 (remove-if drop-value-p (first-few +most-locals+ (or-nil (frame-variables frame)))
                                            :key #'cdr))))

(defun location-file (location)
  (or-nil (sb-di:debug-source-namestring (sb-di:code-location-debug-source location))))

(defun location-line (location file)
  (or-nil (let ((number (sb-di:code-location-toplevel-form-offset location))
                (offsets (sb-di:debug-source-start-positions (sb-di:code-location-debug-source location))))
            (form-line (pathname file) :number number :offset (and offsets (aref offsets number))))))

(defun implementation-frame-p (snapshot)
  (or (stringp (snapshot-name snapshot))
      (uiop:string-prefix-p "SYS:" (or (location-file (snapshot-location snapshot)) ""))))

(defun describe-locals (variables previewp)
  (loop with seen = '()
        for (symbol . value) in variables
        for name = (symbol-name symbol)
        for repeats = (count name seen :test #'string=)
        for id = (object-id value)
        do (push name seen)
        collect (list :name (if (zerop repeats) name (format nil "~A#~D" name repeats))
                      :value (printed value :level (or (param "print_level") 3) :length (or (param "print_length") 10))
                      :object-id id
                      :preview (and id previewp
                                    (or-nil (inspection value id (param "locals_preview_max_depth")
                                                        (param "locals_preview_max_elements")))))))

(defun describe-frames (snapshots)
  (loop with previews = (or (param "locals_preview_frames") 0)
        for snapshot in snapshots
        for file = (location-file (snapshot-location snapshot))
        for implementationp = (implementation-frame-p snapshot)
        for previewp = (and (not (and implementationp (param "locals_preview_skip_internal")))
                            (>= (decf previews) 0))
        collect (list :index (snapshot-index snapshot)
                      :function (printed (snapshot-name snapshot))
                      :source-file (or (and file (native-path file)) :null)
                      :source-line (or (and file (not implementationp) (location-line (snapshot-location snapshot) file))
                                       :null)
                      :implementation (and implementationp t)
                      :locals (json-array (describe-locals (snapshot-variables snapshot) previewp)))))

(defun error-context (type message &key restarts frames (total 0))
  (list :condition-type type :message message :restarts (json-array restarts) :frames (json-array frames)
        :frames-truncated (json-boolean (> total (length frames))) :frames-total total))

(defun record-failure (condition outer-restarts framesp)
  "Call this before unwinding. It returns a function to call afterwards, which gives the error context."
  (let* ((exhaustedp (typep condition 'storage-condition))
         (heap-full-p (typep condition 'sb-kernel::heap-exhausted-error))
         ;; This report has its figures only until the stack unwinds.
         (message (and heap-full-p (report-of condition)))
         (frames (and framesp (or-nil (live-frames))))
         (total (length frames))
         (snapshots (or-nil (snapshot-frames frames
                                             (lambda (value)
                                               ;; An id would keep alive whatever filled the heap.
                                               (or heap-full-p (and exhaustedp (sb-ext:stack-allocated-p value)))))))
         (restarts (loop for restart in (first-few 20 (compute-restarts condition))
                         until (member restart outer-restarts)
                         collect (list :name (symbol-name (restart-name restart))
                                       :description (report-of restart 300)))))
    (flet ((describe-it ()
             (error-context (type-name condition) (or message (report-of condition))
                            :restarts restarts :frames (describe-frames snapshots) :total total)))
      ;; Clean-up forms may change the values, so they are printed first, unless there is no room to print.
      (if exhaustedp #'describe-it (constantly (describe-it))))))

(defun reclaim-heap ()
  "On a busy machine one full collection can leave the garbage in place, and the next allocation would be fatal."
  (loop repeat 3
        do (sb-sys:scrub-control-stack)
           (sb-ext:gc :full t)
        while (> (sb-kernel:dynamic-usage) (/ (sb-ext:dynamic-space-size) 2))))

(defun call-trapping (function &key (framesp t))
  "Returns FUNCTION's value. If it reaches the debugger, returns NIL, an error context and the condition.
No handler is bound, so code that signals and carries on behaves as it does at any REPL."
  (let ((outer-restarts (compute-restarts)))
    (multiple-value-bind (describe condition)
        (block trapped
          (let ((sb-ext:*invoke-debugger-hook*
                  (lambda (condition hook)
                    (declare (ignore hook))
                    (return-from trapped
                      (values (or (or-nil (record-failure condition outer-restarts framesp))
                                  (lambda () (error-context (type-name condition) (report-of condition))))
                              condition)))))
            (restart-case (return-from call-trapping (values (call-as-stack-bottom function)))
              (abort ()
                :report "Give up this call."
                (lambda () (error-context "ABORT" "The code invoked the ABORT restart."))))))
      (when (typep condition 'sb-kernel::heap-exhausted-error)
        (reclaim-heap))
      (values nil (funcall describe) condition))))
