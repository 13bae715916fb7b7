;;;; inspect-object, and the previews in other results.

(in-package #:toolwright)

(defconstant +deepest-inspection+ 50)
(defconstant +most-parts+ 5000
  "The parts of one inspection, at all depths together.")

(defvar *max-elements*)
(defvar *parts-left*)
(defvar *enclosing* '()
  "The objects that are being described, each with its id.")

(defun json-number-p (number)
  (typecase number
    (integer (< (abs number) (expt 2 53)))
    (float (not (or (sb-ext:float-infinity-p number) (sb-ext:float-nan-p number))))))

(defun describe-primitive (object)
  (let ((text (printed object :limit 500)))
    (list :value (typecase object
                   (number (if (json-number-p object) object text))
                   (t (print-bounded (lambda (stream) (princ object stream)) object 500)))
          :printed text
          :type (etypecase object
                  (integer "integer") (ratio "ratio") (float "float") (complex "complex")
                  (string "string") (character "character") (symbol "symbol"))
          :package (and (symbol-package-of object) (package-name (symbol-package object))))))

(defun describe-part (object depth)
  (decf *parts-left*)
  (let ((enclosing (assoc object *enclosing*)))
    (cond ((primitivep object) (describe-primitive object))
          (enclosing (list :kind "circular-ref" :ref-id (cdr enclosing) :summary (summary object)))
          ((> depth 1) (describe-whole object (object-id object) (1- depth)))
          (t (list :kind "object-ref" :id (object-id object) :summary (summary object) :type (type-name object))))))

(defun room-for-p (index)
  (and (< index *max-elements*) (plusp *parts-left*)))

(defun collection-meta (shown total &rest more)
  (list* :truncated (json-boolean (< shown total)) :max-elements *max-elements* more))

(defun describe-list (list depth)
  (let ((seen (make-hash-table :test 'eq))
        (elements '())
        (count 0))
    (loop while (and (consp list) (not (gethash list seen)) (room-for-p count))
          do (setf (gethash list seen) t)
             (push (describe-part (pop list) depth) elements)
             (incf count))
    (cond ((gethash list seen)
           (push (list :kind "circular-ref" :ref-id (or (cdr (assoc list *enclosing*)) (object-id list))
                       :summary (summary list))
                 elements))
          ((not (listp list))
           (push (list :kind "dotted-tail" :summary (summary list) :value (describe-part list depth)) elements)))
    (let ((cutp (and (consp list) (not (gethash list seen)))))
      (list :kind "list" :elements (json-array (nreverse elements))
            :meta (collection-meta count (if cutp (1+ count) count) :length (if cutp (format nil ">~D" count) count))))))

(defun describe-array (array depth)
  (let* ((total (if (vectorp array) (length array) (array-total-size array)))
         (elements (loop for index below total
                         while (room-for-p index)
                         collect (describe-part (row-major-aref array index) depth))))
    (list :kind "array" :elements (json-array elements) :dimensions (json-array (array-dimensions array))
          :element-type (printed (array-element-type array))
          :meta (collection-meta (length elements) total :total-elements total))))

(defun describe-table (table depth)
  (let ((entries (loop for key being the hash-keys of table using (hash-value value)
                       for index from 0
                       while (room-for-p index)
                       collect (list :key (describe-part key depth) :value (describe-part value depth)))))
    (list :kind "hash-table" :entries (json-array entries) :test (printed (hash-table-test table))
          :meta (collection-meta (length entries) (hash-table-count table) :count (hash-table-count table)))))

(defun describe-slot (object name depth)
  (list :name (symbol-name name)
        :value (call-guarded (lambda ()
                               (if (slot-boundp object name)
                                   (describe-part (slot-value object name) depth)
                                   (list :kind "unbound" :summary "#<unbound>")))
                             (lambda (condition)
                               (list :kind "unbound"
                                     :summary (format nil "#<reading it signalled ~A>" (type-name condition)))))))

(defun describe-instance (object depth)
  (let* ((names (mapcar #'sb-mop:slot-definition-name (sb-mop:class-slots (class-of object))))
         (slots (loop for name in names
                      for index from 0
                      while (room-for-p index)
                      collect (describe-slot object name depth))))
    (list :kind (if (typep object 'structure-object) "structure" "instance") :class (type-name object)
          :slots (json-array slots)
          :meta (collection-meta (length slots) (length names) :slot-count (length names)))))

(defun lambda-list-text (function)
  (let* ((lambda-list (or-nil (sb-introspect:function-lambda-list function)))
         (named (find-if (lambda (item) (and (symbolp item) (not (member item lambda-list-keywords))))
                         (or-nil (and (list-length lambda-list) lambda-list))))
         ;; Parameters are of most use without the prefix of the package that they were written in.
         (*package* (or (and named (symbol-package named)) *package*)))
    (if lambda-list
        (print-bounded (lambda (stream) (write lambda-list :stream stream :level 6 :length 100)) lambda-list 2000)
        "()")))

(defun function-name (function)
  (if (typep function 'generic-function)
      (sb-mop:generic-function-name function)
      (nth-value 2 (function-lambda-expression function))))

(defun clos-hint (object)
  (let ((name (typecase object
                (class (class-name object))
                (generic-function (function-name object)))))
    (and name (symbolp name)
         (format nil "clos-describe with the symbol ~A lists its methods." (qualified-name name)))))

(defun describe-whole (object id depth)
  (let ((*enclosing* (acons object id *enclosing*)))
    (list* :id id :summary (summary object) :hint (clos-hint object)
           (typecase object
             (cons (describe-list object depth))
             (array (describe-array object depth))
             (hash-table (describe-table object depth))
             (function (list :kind "function" :name (printed (function-name object))
                             :lambda-list (lambda-list-text object) :meta '(:truncated :false)))
             ((and (or standard-object structure-object condition) (not package) (not pathname))
              (describe-instance object depth))
             (t (list :kind "other" :type (type-name object) :meta '(:truncated :false)))))))

(defun inspection (object id depth max-elements)
  (let ((*max-elements* (min max-elements +most-parts+))
        (*parts-left* +most-parts+))
    (describe-whole object id (min depth +deepest-inspection+))))

(define-request "inspect"
  (let ((id (trim (or (param "id") "")))
        (*package* (find-package '#:cl-user)))
    (inspection (object-with-id id) id (param "max_depth") (param "max_elements"))))
