# yaml-language-server: $schema=../../spec.schema.json
groups:
  cl-spec:
    description: Read and check the specs, contracts and properties of the cl-spec library, in the Lisp image.
    instructions: >-
      In a project that uses cl-spec, load cl-spec/check-it and the system with the specs. Before you change a function,
      find what it promises with spec-symbol and spec-describe. Afterwards reload, and call spec-check both with function
      (its contract) and with symbol (its properties). Only verified: true is a pass. Replay a failure by its seed, and
      never weaken a spec to make it pass. The prompt cl-spec-driven-development has more.
    enabled: false
    requires: [lisp]
    stateful: true
    handlers: ../../handlers/cl-spec

prompts:
  cl-spec-driven-development:
    group: cl-spec
    description: How to change Common Lisp code against its cl-spec contracts and properties.
    file: cl-spec-driven-development.md
