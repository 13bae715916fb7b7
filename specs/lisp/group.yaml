# yaml-language-server: $schema=../../spec.schema.json
groups:
  lisp:
    description: Read, search and edit Common Lisp by its structure.
    requires: [files]
    stateful: true
    handlers: ../../runtime/toolkits/lisp
