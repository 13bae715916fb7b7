;;;; JSON, for the messages of the protocol.
;;;;
;;;; When read, an object is an alist, an array is a list, and false and null are NIL.
;;;; When written, an object is a plist, an array is a vector, and T, :FALSE and :NULL are the three literals.
;;;; A member whose value is NIL is left out, and the key :SOME-NAME becomes "some_name".

(in-package #:toolwright)

(defun parse-json (text)
  (let ((text (coerce text '(simple-array character (*))))
        (index 0))
    (declare (fixnum index))
    (labels ((next ()
               (prog1 (char text index) (incf index)))
             (peek ()
               (loop while (char<= (char text index) #\Space) do (incf index))
               (char text index))
             (code-unit ()
               (parse-integer text :start index :end (incf index 4) :radix 16))
             (escaped ()
               (let ((char (next)))
                 (case char
                   (#\n #\Newline) (#\t #\Tab) (#\r #\Return) (#\b #\Backspace) (#\f #\Page)
                   ;; The server writes whole characters as they are, so there are no surrogate pairs to join.
                   (#\u (code-char (code-unit)))
                   (t char))))
             (read-string ()
               (next)
               (with-output-to-string (out)
                 (loop for char = (next)
                       until (char= char #\")
                       do (write-char (if (char= char #\\) (escaped) char) out))))
             (read-member ()
               (let ((key (read-value)))
                 (peek)
                 (next)
                 (cons key (read-value))))
             (read-items (closer read-item)
               (next)
               (loop until (char= (peek) closer)
                     collect (funcall read-item)
                     when (char= (peek) #\,) do (next)
                     finally (next)))
             (read-word ()
               (let* ((end (or (position-if (lambda (char) (find char ",]} ")) text :start index) (length text)))
                      (word (subseq text (shiftf index end) end)))
                 (cond ((string= word "true") t)
                       ((or (string= word "false") (string= word "null")) nil)
                       ;; Parameters are counts. One that is written with an exponent is as good as no limit.
                       ((find #\e word) most-positive-fixnum)
                       (t (values (parse-integer word :end (position #\. word)))))))
             (read-value ()
               (case (peek)
                 (#\" (read-string))
                 (#\{ (read-items #\} #'read-member))
                 (#\[ (read-items #\] #'read-value))
                 (t (read-word)))))
      (read-value))))

(defun escape-sequence-end (text start)
  "The index after the terminal's escape sequence that starts at START."
  (let ((last (case (and (< (1+ start) (length text)) (char text (1+ start)))
                (#\[ (position-if-not (lambda (char) (char<= #\Space char #\?)) text :start (+ start 2)))
                (#\] (position (code-char 7) text :start start :end (min (length text) (+ start 500)))))))
    (1+ (or last start))))

(defun write-json-string (text out)
  "Leaves out colour codes and control characters, which mean nothing to a model."
  (write-char #\" out)
  (loop with index = 0
        while (< index (length text))
        do (let* ((char (char text index))
                  (code (char-code char)))
             (case char
               ((#\" #\\) (write-char #\\ out) (write-char char out))
               (#\Newline (write-string "\\n" out))
               (#\Return (write-string "\\r" out))
               (#\Tab (write-string "\\t" out))
               (t (cond ((<= #xD800 code #xDFFF) (write-char (code-char #xFFFD) out))
                        ((and (>= code 32) (/= code 127)) (write-char char out)))))
             (setf index (if (= code 27) (escape-sequence-end text index) (1+ index)))))
  (write-char #\" out))

(defun write-json (value out)
  (etypecase value
    (string (write-json-string value out))
    ((eql t) (write-string "true" out))
    ((eql :false) (write-string "false" out))
    ((eql :null) (write-string "null" out))
    (integer (write value :stream out :base 10 :radix nil :pretty nil :readably nil))
    (float (let ((*read-default-float-format* (type-of value)))
             (write value :stream out :pretty nil :readably nil)))
    (vector (write-char #\[ out)
            (dotimes (index (length value))
              (when (plusp index) (write-char #\, out))
              (write-json (aref value index) out))
            (write-char #\] out))
    (list (write-char #\{ out)
          (loop with first = t
                for (key member) on value by #'cddr
                when member
                  do (write-string (if (shiftf first nil) "\"" ",\"") out)
                     (loop for char across (symbol-name key)
                           do (write-char (if (char= char #\-) #\_ (char-downcase char)) out))
                     (write-string "\":" out)
                     (write-json member out))
          (write-char #\} out))))

(defun json-boolean (value)
  (if value t :false))

(defun json-array (list &optional (key #'identity))
  (map 'vector key list))
