# yaml-language-server: $schema=../../spec.schema.json
schemas:
  SpecName:
    fields:
      package: string | null
      name: string
      qualified: string
  SpecEnvironment:
    fields:
      cl_spec_loaded: boolean
      cl_spec_version: string | null
      backend_available: boolean
      missing:
        type: string[]
        description: What the tools need and this version of cl-spec lacks.
      lisp: string
  SpecAnswer:
    fields:
      schema_version: string
      status:
        enum:
          - ok
          - completed
          - incomplete
          - no-properties
          - cl-spec-not-loaded
          - cl-spec-incomplete
          - backend-not-loaded
          - unresolved-symbol
          - unresolved-package
          - not-registered
          - invalid-arguments
          - unsupported
          - timeout
          - internal-error
      message?:
        type: string
        description: Why nothing could be done, and what to try.
      environment?: SpecEnvironment
  SpecProperty:
    fields:
      name: SpecName
      kind: string | null
      tags: string[]
      targets: SpecName[]
      documentation: string | null
      arguments: string[]
      trials:
        type: string | null
        description: Its table of trials for each profile.
      definition_digest: string | null
  SpecListing:
    type: SpecAnswer
    fields:
      specs?: SpecName[]
      properties?: SpecProperty[]
      function_specs?:
        items:
          fields:
            name: SpecName
            parameters: string[]
            returns_specified: boolean
            precondition_count: integer
            postcondition_count: integer
            documentation: string | null
      counts?:
        description: Before the limit. Null for a kind that was not asked for, or that this cl-spec cannot list.
        fields:
          specs: integer | null
          properties: integer | null
          function_specs: integer | null
      truncated?: boolean
      limit?: integer
      notes?: string[]
  SpecOverview:
    type: SpecAnswer
    fields:
      symbol?: SpecName
      runtime?:
        fields:
          type: string
          arglist: string | null
          documentation: string | null
          source_file: string | null
          source_line: integer | null
      registry?:
        fields:
          spec: SpecName | null
          function_spec: SpecName | null
          property: SpecName | null
          properties_about: SpecName[]
      properties?: SpecProperty[]
      nothing_registered?: boolean
  SpecDescription:
    type: SpecAnswer
    fields:
      kind?: string
      name?: SpecName
      documentation?: string
      definition_digest?: string | null
      source_form?: string
      spec?:
        type: object
        description: >-
          A tree. A node has a kind, and as they apply name, target, type, predicate, values, base_type, min, max,
          class_name, source_form and children.
      arguments?:
        items:
          fields:
            variable: string
            spec: object
            kind?: string
            supplied_p?: string
            keyword?: string
      body?: string[]
      preconditions?: string[]
      returns?: object
      signals?: object
      postconditions?: string[]
      cases?:
        type: string[]
        description: The names of a contract's cases, which source_form has in full.
      truncated?:
        type: boolean
        description: Some form was cut at max_chars, and is marked there.
  SpecBinding:
    fields:
      variable: string
      value:
        fields:
          printed: string
          printed_complete: boolean
          type: string
          object_id?: string
  SpecResult:
    fields:
      property: SpecName
      kind: { enum: [property, contract] }
      status:
        type: string
        description: Only passed, failed and error are verdicts.
      reason?: string
      trials:
        fields:
          executed: integer | null
          budget: integer | null
      seed: string | null
      profile?: string
      counterexample?: SpecBinding[]
      shrunk_counterexample?: SpecBinding[]
      condition?:
        fields:
          type: string
          message: string
          object_id?: string
      contract?:
        fields:
          rejected: integer | null
          effective_trials:
            type: integer | null
            description: The trials that the precondition admitted.
          has_precondition: boolean
          failure_reason?: string
          explanation?: string
          cases_never_called?: string[] | null
      output?: string
      elapsed: number | null
      definition_digest: string | null
      definition_match: { enum: [match, mismatch, unknown, not-checked] }
  SpecReport:
    type: SpecAnswer
    fields:
      verified: boolean
      selection?:
        fields:
          mode: { enum: [property, symbol, function] }
          requested: SpecName
          selected: SpecName[]
          count: integer
          contract_not_run: SpecName | null
          properties_not_run: SpecName[]
      results?: SpecResult[]
      counts?:
        fields:
          selected: integer
          passed: integer
          failed: integer
          errored: integer
          timed_out: integer
          not_run: integer
          other: integer
      verification_gaps?: string[]
      replay?:
        type: object
        description: The arguments that repeat the first run that did not pass.
      elapsed?: number
      worker_reuse?: { enum: [safe, unknown] }
      reproduction_faithful?: { enum: [faithful, unfaithful, unknown, not-checked] }
