# yaml-language-server: $schema=../../spec.schema.json
x-arguments:
  symbol: &symbol
    type: string
    minLength: 1
    description: Such as pkg:name.
  package: &package
    type: string
    description: For a bare symbol, else CL-USER.
x-lookup: &lookup
  symbol_status: { enum: [found, not_found, package_not_found] }
  resolved_symbol: string | null
  symbol_kind:
    type: string | null
    description: One of function, macro, generic-function, special-operator, variable, constant and unbound.
  lookup_package: string
  lookup_name: string
  limit: integer
  notes: string[]
x-located: &located
  path: string | null
  line: integer | null
  stale: boolean
  identity: string
  source_match:
    enum: [matched, mismatched, unverified]
    description: Only a matched definition has an address and a guard.
  source_match_reason: string | null
  form_type: string | null
  form_name: string | null
  edit_guard?: LispEditGuard
  edit_unit?:
    type: string
    description: The enclosing form that the address leads to, for a method that has no form of its own.
  note: string | null

schemas:
  LispReference:
    fields:
      path: string | null
      abs_path: string | null
      line: integer | null
      type: string
      types: string[]
      caller: string
      caller_symbol: string | null
      form_type: string | null
      form_name: string | null
      origin: { enum: [xref+source, xref, source, macro] }
      via_macro?: string
      test?:
        fields:
          name: string
          framework: string
      stale: boolean
      note: string | null
      call_sites:
        items:
          fields:
            line: integer
            column: integer
            kind: { enum: [call, macro, function, quoted, template, bind, set, method, reference] }
            context: string
            shadowed_by: string | null
  LispSlot:
    fields:
      name: string
      from: string
      initargs: string[]
      initform: string | null
      type: string
      allocation: string
      readers: string[]
      writers: string[]
      documentation: string | null
  LispMethod:
    fields:
      generic_function: string
      qualifiers: string[]
      specializers: string[]
      kind: { enum: [method, reader, writer] }
      slot: string | null
      via:
        type: string | null
        description: Among a class's methods, the class that this one specialises on.
      <<: *located
  LispGenericFunction:
    fields:
      name: string
      lambda_list: string
      documentation: string | null
      method_combination: string
      method_count: integer
      truncated: boolean
      methods: LispMethod[]
      <<: *located
  LispClass:
    fields:
      name: string
      metaclass: string
      documentation: string | null
      finalized: boolean
      direct_superclasses: string[]
      direct_subclasses: string[]
      precedence_list: string[] | null
      undefined_superclasses: string[]
      direct_slots: LispSlot[]
      effective_slots: LispSlot[]
      default_initargs:
        items:
          fields:
            initarg: string
            form: string
            from: string
      method_count: integer
      truncated: boolean
      methods: LispMethod[]
      omitted_classes:
        type: string[]
        description: The standard's and SBCL's superclasses, whose methods are not listed.
      <<: *located

tools:
  code-find-references:
    group: lisp
    description: Find a symbol's real uses and tests, with edit addresses. Load its system and tests first.
    hints: [read-only]
    input:
      symbol: *symbol
      package?: *package
      project_only:
        type: boolean
        default: true
        description: Skip files outside the root or git-ignored.
      limit:
        type: integer
        minimum: 1
        default: 50
        description: Most forms.
    output:
      symbol: string
      <<: *lookup
      refs: LispReference[]
      count:
        type: integer
        description: All referring forms, listed or not.
      file_count: integer
      truncated: boolean
      tests:
        items:
          fields:
            name: string
            path: string
            line: integer
            may_reach?:
              type: boolean
              description: The test only uses a macro whose template has the symbol.
      via_macros: string[]
      unresolved:
        description: Files that have the name, in a package that the image lacks.
        items:
          fields:
            path: string
            package: string
            count: integer
            tests: string[]
      xref_count: integer
      files_scanned: integer
      name_matches: integer
      scan_skipped:
        type: string | null
        description: Why no source was scanned.
      project_only: boolean

  clos-describe:
    group: lisp
    description: >-
      Show a loaded class's hierarchy, slots and methods, or a generic function's methods, with edit addresses.
    hints: [read-only]
    input:
      symbol: *symbol
      package?: *package
      limit:
        type: integer
        minimum: 1
        default: 50
        description: Most methods each.
    output:
      <<: *lookup
      generic_functions: LispGenericFunction[]
      class: LispClass | null
    examples:
      - input: { symbol: cl:simple-error }
        output:
          symbol_status: found
          class: { direct_superclasses: [SIMPLE-CONDITION, ERROR] }

  lisp-macroexpand:
    group: lisp
    description: >-
      Expand a loaded macro's call: code, or the form at path, form_type and form_name. Runs macros, not the expansion.
    hints: [destructive, open-world]
    input:
      path?:
        type: string
        description: A Lisp file.
      form_type?:
        type: string
        description: Such as defun.
      form_name?:
        type: string
        description: As for lisp-edit-form.
      sub_form?:
        type: string
        description: Expand only this macro's first 10 calls in the form.
      code?:
        type: string
        description: One form.
      package?:
        type: string
        description: Else the file's, or CL-USER.
      level:
        enum: [once, full, all, ""]
        default: once
        description: full repeats on the head; all does subforms too.
      readtable?:
        type: string
        description: A named readtable, else the file's.
      print_level:
        type: integer
        minimum: 1
        default: 50
        description: Print depth.
      print_length:
        type: integer
        minimum: 1
        default: 1000
        description: Elements printed per list.
      max_output_length:
        type: integer
        minimum: 1
        default: 50000
        description: Most characters each.
    output:
      expansions:
        items:
          fields:
            label: string
            printed: string | null
            expanded: boolean
            steps: integer
            steps_capped: boolean
            truncated: boolean
            error: string | null
      level: string
      package: string
      note: string | null
      count: integer
    examples:
      - input: { code: (return 7) }
        output:
          expansions: [{ expanded: true, printed: (return-from nil 7) }]
