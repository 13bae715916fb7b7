;;;; clos-describe. All is worked out from direct slots and superclasses, so that no class needs finalising.

(in-package #:toolwright)

(defun class-text (class)
  (printed (or (class-name class) class)))

(defun documentation-text (object)
  (let ((text (or-nil (handler-bind ((warning #'muffle-warning)) (documentation object t)))))
    (if (stringp text) (shorten-middle text 4000) :null)))

(defun code-text (form)
  (printed form :pretty t :limit 1000))

(defun name-keys (name)
  (if (consp name) (mapcar #'object-key name) (list (object-key name))))

(defun origin (definer keys definition)
  "What the server needs to recognise a definition in its file: its kind, and a key for each part of its name."
  (list :definer definer :keys (json-array keys (lambda (key) (or key :null))) :definition definition))

(defun object-definition (object)
  (let ((source (or-nil (sb-introspect:find-definition-source object))))
    (and source (describe-source :definition source))))

(defun class-origin (class)
  (origin "class" (name-keys (class-name class))
          (first (definitions-of (class-name class) '(:structure :condition :class)))))

(defun eql-specializer-p (specializer)
  (typep specializer 'sb-mop:eql-specializer))

(defun specializer-text (specializer)
  (cond ((eql-specializer-p specializer) (format nil "(EQL ~A)" (summary (sb-mop:eql-specializer-object specializer))))
        ((typep specializer 'class) (class-text specializer))
        (t (summary specializer))))

(defun specializer-keys (specializer)
  (cond ((eql-specializer-p specializer) (list "eql" (object-key (sb-mop:eql-specializer-object specializer))))
        (t (list (and (typep specializer 'class) (object-key (class-name specializer)))))))

(defun method-name (method)
  (sb-mop:generic-function-name (sb-mop:method-generic-function method)))

(defun accessed-slot (method)
  "The direct slot whose options made METHOD, if any. A condition's accessors are ordinary methods with no file."
  (let ((class (car (last (sb-mop:method-specializers method)))))
    (cond ((typep method 'sb-mop:standard-accessor-method) (sb-mop:accessor-method-slot-definition method))
          ((and (typep class 'sb-pcl::condition-class) (null (method-qualifiers method)))
           (find-if (lambda (slot)
                      (member (method-name method)
                              (append (sb-mop:slot-definition-readers slot) (sb-mop:slot-definition-writers slot))
                              :test #'equal))
                    (sb-mop:class-direct-slots class))))))

(defun describe-method (method &optional via)
  (let ((slot (accessed-slot method))
        (specializers (sb-mop:method-specializers method)))
    (list :generic-function (printed (method-name method))
          :qualifiers (json-array (method-qualifiers method) #'printed)
          :specializers (json-array specializers #'specializer-text)
          :kind (cond ((not slot) "method") ((rest specializers) "writer") (t "reader"))
          :slot (if slot (printed (sb-mop:slot-definition-name slot)) :null)
          :via (if via (class-text via) :null)
          :origin (if slot
                      (class-origin (car (last specializers)))
                      (origin "method"
                              (append (name-keys (method-name method)) (mapcar #'object-key (method-qualifiers method))
                                      (mapcan #'specializer-keys specializers))
                              (object-definition method))))))

(defun method-rank (method)
  "By role, and within a role the project's methods first."
  (+ (* 2 (case (first (method-qualifiers method)) (:around 0) (:before 1) (:after 3) (t 2)))
     (if (or-nil (in-project-p (sb-introspect:definition-source-pathname (sb-introspect:find-definition-source method))))
         0
         1)))

(defun sorted-by (key predicate list)
  "Calls KEY once for each item."
  (mapcar #'cdr (stable-sort (mapcar (lambda (item) (cons (funcall key item) item)) list) predicate :key #'car)))

(defun method-fields (items describe)
  (list :method-count (length items)
        :truncated (json-boolean (> (length items) (param "limit")))
        :methods (json-array (first-few (param "limit") items) describe)))

(defun combination-text (function)
  (let ((combination (sb-mop:generic-function-method-combination function)))
    (format nil "~{~A~^ ~}" (mapcar #'printed (cons (sb-pcl::method-combination-type-name combination)
                                                    (sb-pcl::method-combination-options combination))))))

(defun describe-generic-function (function)
  (let ((name (sb-mop:generic-function-name function)))
    (list* :name (printed name)
           :lambda-list (or (lambda-list-text function) "()")
           :documentation (documentation-text function)
           :method-combination (combination-text function)
           :origin (origin "generic-function" (name-keys name) (object-definition function))
           (method-fields (sorted-by #'method-rank #'< (reverse (sb-mop:generic-function-methods function)))
                          #'describe-method))))

(defun ancestors (class)
  "CLASS and all above it, depth first."
  (let ((found '()))
    (labels ((visit (class)
               (unless (member class found)
                 (push class found)
                 (mapc #'visit (sb-mop:class-direct-superclasses class)))))
      (visit class))
    (nreverse found)))

(defun undefined-class-p (class)
  (typep class 'sb-mop:forward-referenced-class))

(defun implementation-class-p (class)
  (let ((package (and (symbolp (class-name class)) (symbol-package (class-name class)))))
    (and package (or (eq package (find-package '#:cl)) (text-at-p "SB-" (package-name package) 0)))))

(defun describe-class-slot (name classes)
  "The slot as the definitions in CLASSES, most specific first, combine."
  (let* ((owners (remove-if-not (lambda (class) (direct-slot name class)) classes))
         (slots (mapcar (lambda (class) (direct-slot name class)) owners))
         (initialised (find-if (lambda (slot)
                                 (or (sb-mop:slot-definition-initfunction slot) (sb-mop:slot-definition-initform slot)))
                               slots))
         (types (remove t (remove-duplicates (mapcar #'sb-mop:slot-definition-type slots) :test #'equal))))
    (flet ((all (reader)
             (json-array (remove-duplicates (loop for slot in slots append (funcall reader slot))
                                            :test #'equal :from-end t)
                         #'printed)))
      (list :name (printed name) :from (class-text (first owners))
            :initargs (all #'sb-mop:slot-definition-initargs)
            :initform (if initialised (code-text (sb-mop:slot-definition-initform initialised)) :null)
            :type (code-text (if (rest types) (cons 'and types) (if types (first types) t)))
            :allocation (string-downcase (princ-to-string (sb-mop:slot-definition-allocation (first slots))))
            :readers (all #'sb-mop:slot-definition-readers)
            :writers (all #'sb-mop:slot-definition-writers)
            :documentation (or (find-if #'stringp (mapcar #'documentation-text slots)) :null)))))

(defun direct-slot (name class)
  (find name (sb-mop:class-direct-slots class) :key #'sb-mop:slot-definition-name))

(defun describe-slots (classes)
  (json-array (remove-duplicates (loop for class in (reverse classes)
                                       nconc (mapcar #'sb-mop:slot-definition-name (sb-mop:class-direct-slots class)))
                                 :from-end t)
              (lambda (name) (describe-class-slot name classes))))

(defun direct-default-initargs (class)
  "SBCL keeps those of a condition outside its class."
  (or-nil (if (typep class 'sb-pcl::condition-class)
              (sb-kernel::condition-classoid-direct-default-initargs (sb-kernel:find-classoid (class-name class)))
              (sb-mop:class-direct-default-initargs class))))

(defun describe-default-initargs (classes)
  (json-array (remove-duplicates
               (loop for class in classes
                     nconc (loop for (initarg form) in (direct-default-initargs class)
                                 collect (list :initarg (printed initarg) :form (code-text form) :from (class-text class))))
               :key #'second :test #'string= :from-end t)))

(defun methods-on (classes)
  "A list of (method class), by the order of CLASSES and then by name."
  (remove-duplicates
   (loop for class in classes
         nconc (loop for method in (sorted-by (lambda (method)
                                                (let ((name (method-name method)))
                                                  (format nil "~A ~:[0~;1~]" (caller-symbol name) (consp name))))
                                              #'string<
                                              (remove-if-not #'sb-mop:method-generic-function
                                                             (sb-mop:specializer-direct-methods class)))
                     collect (list method class)))
   :key #'first :from-end t))

(defun describe-class (class)
  (let* ((undefined (remove-if-not #'undefined-class-p (ancestors class)))
         (precedence (cond (undefined nil)
                           ((sb-mop:class-finalized-p class) (sb-mop:class-precedence-list class))
                           (t (or-nil (sb-mop:compute-class-precedence-list class)))))
         (lineage (or precedence (ancestors class)))
         (omitted (remove-if-not #'implementation-class-p (rest lineage)))
         (own (remove-if (lambda (each) (member each omitted)) lineage)))
    (list* :name (class-text class) :metaclass (class-text (class-of class))
           :documentation (documentation-text class)
           :finalized (json-boolean (sb-mop:class-finalized-p class))
           :direct-superclasses (json-array (sb-mop:class-direct-superclasses class) #'class-text)
           :direct-subclasses (json-array (sort (mapcar #'class-text (sb-mop:class-direct-subclasses class)) #'string<))
           :precedence-list (if precedence (json-array precedence #'class-text) :null)
           :undefined-superclasses (json-array (remove class undefined) #'class-text)
           :direct-slots (describe-slots (list class))
           :effective-slots (describe-slots lineage)
           :default-initargs (describe-default-initargs lineage)
           :omitted-classes (json-array omitted #'class-text)
           :origin (class-origin class)
           (method-fields (methods-on own) (lambda (pair) (apply #'describe-method pair))))))

(defun generic-functions-named (symbol)
  (loop for name in (list symbol (list 'setf symbol))
        when (and (fboundp name) (typep (or-nil (fdefinition name)) 'generic-function))
          collect (fdefinition name)))

(define-request "clos"
  (multiple-value-bind (symbol foundp fields) (requested-symbol)
    (let ((*package* (find-package '#:cl-user))
          (class (and foundp (find-class symbol nil))))
      (list* :generic-functions (json-array (and foundp (generic-functions-named symbol)) #'describe-generic-function)
             :class (if class (describe-class class) :null)
             fields))))
