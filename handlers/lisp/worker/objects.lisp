;;;; Ids for the latest objects that results have mentioned.

(in-package #:toolwright)

(defconstant +objects-kept+ 1000)

(defvar *image-id* (random-hex)
  "Part of every id, so that one from an earlier worker never resolves here.")
(defvar *objects* (make-array +objects-kept+ :initial-element nil))
(defvar *objects-issued* 0)
(defvar *objects-lock* (sb-thread:make-mutex :name "object ids"))

(defun reset-objects ()
  (fill *objects* nil)
  (setf *image-id* (random-hex)
        *objects-issued* 0))

(defun primitivep (object)
  (typep object '(or number string symbol character)))

(defun object-id (object)
  "A new id. A primitive gets none, nor does an object on the stack, which will not outlive its frame."
  (unless (or (primitivep object) (sb-ext:stack-allocated-p object t))
    (sb-thread:with-mutex (*objects-lock*)
      (setf (aref *objects* (mod (incf *objects-issued*) +objects-kept+)) object)
      (format nil "o-~A-~D" *image-id* *objects-issued*))))

(defun object-with-id (id)
  (destructuring-bind (&optional prefix image digits &rest more) (uiop:split-string id :separator "-")
    (unless (and (equal prefix "o") (= (length image) 32) (every (lambda (char) (digit-char-p char 16)) image)
                 (plusp (length digits)) (every #'digit-char-p digits) (not more))
      (refuse "INVALID_OBJECT_ID" "This is not an object id. Copy one whole from a result: it starts with \"o-\"."))
    (unless (string= image *image-id*)
      (refuse "OBJECT_STALE" "This id comes from another worker, or one that is gone. Evaluate the form again."))
    (let ((number (parse-integer digits)))
      (sb-thread:with-mutex (*objects-lock*)
        (unless (< (max 0 (- *objects-issued* +objects-kept+)) number (1+ *objects-issued*))
          (refuse "OBJECT_NOT_FOUND" "No object has this id: only the latest ~D are kept. Evaluate the form again."
                  +objects-kept+))
        (aref *objects* (mod number +objects-kept+))))))
