# yaml-language-server: $schema=../../spec.schema.json
x-package: &package
  type: string
  default: COMMON-LISP-USER
  description: The package of a name that has no prefix.
x-timeout: &timeout
  type: number
  exclusiveMinimum: 0
  default: 30
  description: When to give up.

tools:
  spec-list:
    group: cl-spec
    description: List the data specs, properties and function contracts that cl-spec has registered in this session's image.
    hints: [read-only]
    timeout: { field: timeout_seconds }
    input:
      kind:
        enum: [both, specs, properties, function-specs]
        default: both
        description: What to list. With both, it is all three.
      package?:
        type: string
        description: List only the names whose home is this package.
      tag?:
        type: string
        description: List only the properties that have this tag. It does not narrow the other kinds.
      limit:
        type: integer
        minimum: 0
        default: 200
        description: The most entries of each kind.
      timeout_seconds: *timeout
    output: SpecListing
    examples:
      - description: The library has to be loaded first.
        text: cl-spec-not-loaded

  spec-symbol:
    group: cl-spec
    description: Show what cl-spec has registered for a symbol, which may be a spec, a contract, or properties about it. It runs no check.
    hints: [read-only]
    timeout: { field: timeout_seconds }
    input:
      symbol:
        type: string
        minLength: 1
        description: The symbol, such as my-package:name.
      package: *package
      include_runtime:
        type: boolean
        default: true
        description: Also give its arguments, documentation and place.
      timeout_seconds: *timeout
    output: SpecOverview

  spec-describe:
    group: cl-spec
    description: Show the definition of one cl-spec property, data spec or function contract, with its digest. It runs no check.
    hints: [read-only]
    timeout: { field: timeout_seconds }
    input:
      kind:
        enum: [property, spec, function-spec]
        description: What the name stands for. A contract is a function-spec.
      name:
        type: string
        minLength: 1
        description: Its name, such as my-package:name. A contract has the name of its function.
      package: *package
      max_chars:
        type: integer
        minimum: 1
        default: 8000
        description: The most characters of each printed form.
      timeout_seconds: *timeout
    output: SpecDescription

  spec-check:
    group: cl-spec
    description: >-
      Run cl-spec checks on generated inputs, and get counterexamples and the seed that repeats them. Give exactly one of
      property, symbol and function. Only verified: true means that trials ran and all passed.
    hints: [destructive, open-world]
    timeout: { field: timeout_seconds }
    lint:
      # Existing callers count on this default, and others can pass less.
      long-timeout: off
    input:
      property?:
        type: string
        description: Run this property.
      symbol?:
        type: string
        description: Run every property about this symbol, but not its contract.
      function?:
        type: string
        description: Run this function's contract, but no property.
      package: *package
      profile?:
        type: string
        description: For properties, the entry of their trials table to use, such as smoke. The default is normal.
      trials?:
        type: integer
        minimum: 0
        maximum: 1000000
        description: For a contract, how many inputs to generate.
      seed?:
        type: string
        description: The seed of an earlier run, as a string of digits. Only for a single check.
      expect_definition_digest?:
        type: string
        description: The digest of an earlier run. If the definition has changed since, the result is not verified.
      max_value_chars:
        type: integer
        minimum: 1
        default: 2000
        description: The most characters of each printed value.
      timeout_seconds:
        type: number
        exclusiveMinimum: 0
        default: 60
        description: When to interrupt the whole call. Checks that have finished keep their results.
    output: SpecReport
    examples:
      - description: A check that could not run is never a pass.
        input: { function: area }
        output: { verified: false }
