;;;; What SBCL knows about a standard symbol, for when clhs-lookup has no HyperSpec.

(in-package #:toolwright)

(defun standard-meanings (symbol)
  (flet ((meaning (kind documentation-type &optional arglist)
           (list (list :kind kind :arglist arglist :documentation (documentation symbol documentation-type)))))
    (append (cond ((special-operator-p symbol) (meaning "special operator" 'function (lambda-list-text symbol)))
                  ((macro-function symbol) (meaning "macro" 'function (lambda-list-text symbol)))
                  ((fboundp symbol) (meaning "function" 'function (lambda-list-text (fdefinition symbol)))))
            (and (boundp symbol) (meaning (if (constantp symbol) "constant" "variable") 'variable))
            (and (sb-ext:defined-type-name-p symbol) (meaning "type" 'type)))))

(define-request "standard-symbol"
  (multiple-value-bind (symbol status) (find-symbol (or (param "name") "") '#:cl)
    (let ((standardp (eq status :external))
          (*package* (find-package '#:cl-user)))
      (list :standard (json-boolean standardp)
            :meanings (json-array (and standardp (standard-meanings symbol)))))))
