# yaml-language-server: $schema=../../spec.schema.json
x-symbol: &symbol
  type: string
  minLength: 1
  description: The symbol, such as my-package:name or (setf name). One colon reaches internal symbols too.
x-package: &package
  type: string
  description: The package of a symbol that has no prefix. The default is CL-USER.

schemas:
  LispInspection:
    description: >-
      A part of an object is a primitive {value, printed, type}, or has a kind: object-ref (inspect its id),
      circular-ref, dotted-tail, unbound, or that of a whole object.
    fields:
      id: string
      kind: { enum: [list, array, hash-table, instance, structure, function, other] }
      summary: string
      meta: object
      hint?: string
      elements?: object[]
      dimensions?: integer[]
      element_type?: string
      entries?: object[]
      test?: string
      class?: string
      slots?: object[]
      name?: string
      lambda_list?: string
      type?: string
  LispFrame:
    fields:
      index: integer
      function: string
      source_file: string | null
      source_line: integer | null
      implementation?: boolean
      locals:
        items:
          fields:
            name: string
            value: string
            object_id?: string
            preview?: object
  LispErrorContext:
    fields:
      condition_type: string
      message: string
      restarts:
        items:
          fields:
            name: string
            description: string
      frames: LispFrame[]
      frames_truncated: boolean
      frames_total: integer
  LispWarning:
    fields:
      severity: { enum: [warning, style-warning] }
      class: string
      message: string
      kind:
        type: integer
        description: Warnings of one kind share a number.
      fails_compile?: boolean
      in_project?: boolean
      file?: string
      line?: integer
      form?: string
  LispPlace:
    fields:
      file: string
      line: integer | null

tools:
  repl-eval:
    group: lisp
    description: >-
      Evaluate Common Lisp forms in this session's SBCL image, and get the last value and the output. Definitions last
      until the worker ends, and are not written to any file. An error comes back with its restarts, frames and locals.
      A compound value gets an id for inspect-object.
    hints: [destructive, open-world]
    timeout: { field: timeout_seconds }
    lint:
      # Existing callers count on this default, and others can pass less.
      long-timeout: off
    input:
      code:
        type: string
        description: One or more forms.
      package:
        type: string
        default: CL-USER
        description: The package to read and evaluate in. An in-package lasts for this call only.
      print_level?:
        type: integer
        minimum: 0
        description: How deep to print the value.
      print_length?:
        type: integer
        minimum: 0
        description: How many elements of each list to print.
      timeout_seconds:
        type: number
        exclusiveMinimum: 0
        default: 300
        description: When to interrupt the code. The image keeps its state.
      max_output_length:
        type: integer
        minimum: 0
        default: 50000
        description: The most characters of the value, of stdout and of stderr. 0 drops all three.
      safe_read:
        type: boolean
        default: false
        description: "Refuse #. in the code."
      include_result_preview:
        type: boolean
        default: true
        description: Also describe the parts of a compound value.
      preview_max_depth:
        type: integer
        minimum: 0
        default: 1
        description: How many levels that preview opens.
      preview_max_elements:
        type: integer
        minimum: 0
        default: 8
        description: How many parts of each object that preview shows.
      locals_preview_frames:
        type: integer
        minimum: 0
        default: 0
        description: After an error, preview the locals of this many frames. Locals need (optimize (debug 3)) to be complete.
      locals_preview_max_depth:
        type: integer
        minimum: 0
        default: 1
        description: How many levels the preview of a local opens.
      locals_preview_max_elements:
        type: integer
        minimum: 0
        default: 5
        description: How many parts of each object the preview of a local shows.
      locals_preview_skip_internal:
        type: boolean
        default: true
        description: Do not count SBCL's own frames among those that get previews.
    output:
      value?:
        type: string
        description: The printed value of the last form. Absent after an error.
      stdout: string
      stderr: string
      result_object_id?: string
      result_preview?: LispInspection
      error_context?: LispErrorContext
    examples:
      - input: { code: (princ "hello") (+ 1 2) }
        output: { value: "3", stdout: hello }

  inspect-object:
    group: lisp
    description: Show the elements, entries or slots of a Lisp object, by an id from an earlier result. The latest 1,000 ids work.
    hints: [read-only]
    input:
      id:
        type: string
        description: The object's id, which starts with "o-".
      max_depth:
        type: integer
        minimum: 0
        default: 1
        description: How many levels to open. Deeper objects get ids.
      max_elements:
        type: integer
        minimum: 0
        default: 50
        description: How many parts of each object to show.
    output: LispInspection

  load-system:
    group: lisp
    description: >-
      Compile and load an ASDF system into this session's image, and get the compiler's warnings with their places.
      Call it again after editing files. The .asd files under the project root are found without any set-up.
    hints: [destructive, open-world]
    timeout: { field: timeout_seconds }
    lint:
      # Existing callers count on this default, and others can pass less.
      long-timeout: off
    input:
      system:
        type: string
        minLength: 1
        description: The system's name.
      force:
        type: boolean
        default: true
        description: Read its .asd file and load its files again, even if they have not changed.
      clear_fasls:
        type: boolean
        default: false
        description: Delete its compiled files first, so that all are compiled again.
      timeout_seconds:
        type: number
        exclusiveMinimum: 0
        default: 120
        description: When to interrupt the load.
    output:
      system: string
      status: { enum: [loaded, timeout, error] }
      duration_ms: integer
      warnings: integer
      warning_details?: string
      warning_records?: LispWarning[]
      forced: boolean
      clear_fasls: boolean
      message?:
        type: string
        description: Why the load failed, and what to try.
      compiler_output?: string
      auto_discovered_asd?: string
      fasls_deleted?: integer
      fasls_cleared_from?: string
      same_second_fasls_deleted?: integer
    examples:
      - files:
          shapes.asd: (defsystem "shapes" :components ((:file "shapes")))
          shapes.lisp: (defun area (side) (* side side))
        input: { system: shapes }
        output: { status: loaded, warnings: 0 }

  run-tests:
    group: lisp
    description: >-
      Load an ASDF test system afresh and run its FiveAM, Rove or prove tests. Gives a verdict, counts, and each failed
      form with its place. Only the verdict "pass" means that tests ran and all was well.
    hints: [destructive, open-world]
    timeout: { field: timeout_seconds }
    lint:
      # Existing callers count on this default, and others can pass less.
      long-timeout: off
    input:
      system:
        type: string
        minLength: 1
        description: The test system, or a system whose test-op leads to it.
      framework:
        type: string
        default: auto
        description: auto, rove, fiveam or prove. Anything else runs asdf:test-system, which gives no counts.
      test?:
        type: string
        description: Run only this test, written package::name. For FiveAM and Rove.
      tests?:
        type: string[]
        description: Run only these tests. Not together with test.
      timeout_seconds:
        type: number
        default: 300
        description: When to interrupt the run. Zero or less means the default.
    output:
      verdict:
        enum: [pass, fail, load-failed, unresolved, timeout, no-tests-ran, all-skipped, result-unknown, pass-incomplete]
      summary: string
      passed: integer
      failed: integer
      pending: integer
      framework: string
      duration_ms: integer
      passed_tests?: string[]
      failed_tests?:
        description: Up to 50 failed assertions. The ids in failures_index reach them all.
        items:
          fields:
            test_name: string
            description?: string
            form?: string
            values?: string[]
            reason?: string
            source?: LispPlace
            signalled?: string
            error_frame?: string
      failures_index?:
        items:
          fields:
            test_name: string
            failures: integer
            object_id: string
            source?: LispPlace
      failures_index_rest?:
        fields:
          failures: integer
          tests: integer
          object_id: string
      skipped_tests?:
        items:
          fields:
            test_name: string
            status: { enum: [skipped, partly-skipped, no-assertions] }
            reasons: string[]
      unreached_tests?:
        type: string[]
        description: FiveAM tests that did not run, because a test that they depend on did not pass.
      suites_outside_root?:
        type: string[]
        description: FiveAM suites that ran here, but are not inside the suite named after the system.
      warning_records?: LispWarning[]
      counts_available?: boolean
      success?: boolean | null
      stdout?: string
      stderr?: string
      debug_output?:
        type: string
        description: What the tests wrote to *debug-io*.

  code-find:
    group: lisp
    description: Find the file and line where a symbol is defined, as the live image knows it. Load its system first.
    hints: [read-only]
    input:
      symbol: *symbol
      package?: *package
    output:
      path:
        type: string | null
        description: Null for a definition that came from no file.
      line: integer | null
      stale?:
        type: boolean
        description: The file has changed since it was loaded.
      note?: string
      others?:
        description: The symbol's other definitions, such as methods.
        items:
          fields:
            kind: string
            detail?: string
            path: string | null
            line: integer | null

  code-describe:
    group: lisp
    description: Show what a symbol names in the live image, with its arguments, documentation and place. Load its system first.
    hints: [read-only]
    input:
      symbol: *symbol
      package?: *package
    output:
      name: string
      type:
        enum: [function, generic-function, macro, special-operator, variable, class, condition, structure]
      arglist:
        type: string | null
        description: For a class, its slots.
      documentation: string | null
      path: string | null
      line: integer | null
      stale?: boolean
      note?: string
    examples:
      - input: { symbol: cl:when }
        output: { type: macro }

  pool-status:
    group: lisp
    description: List the Lisp workers, the sessions that hold them, and the state of the init hook.
    hints: [read-only]
    output:
      pool_running:
        type: boolean
        description: False when all sessions share one image.
      total_workers: integer
      bound_count: integer
      standby_count: integer
      max_pool_size: integer
      warmup_target: integer
      workers:
        items:
          fields:
            id: integer
            state: { enum: [bound, standby] }
            session: string | null
            mine: boolean
            pid: integer | null
            leaked_threads:
              type: integer
              description: Threads that evaluated code had left running when its last call ended.
            swank_port?: integer
            swank_error?: string
            setup_error?: string
            init_state?: { enum: [loading, running, failed] }
            init_port?: integer
            init_error?: string
      init_owner_session: string | null
      init_owner_worker: integer | null
      init_disabled: boolean
      init_failures: integer

  pool-kill-worker:
    group: lisp
    description: >-
      End this session's Lisp worker, so that the next call gets a clean image. All that was loaded or defined is lost.
      Use it when the image is beyond repair, or after repeated crashes have opened the circuit breaker.
    hints: [destructive, idempotent]
    input:
      reset:
        type: boolean
        default: false
        description: Start the new worker now, and not at the next call.
    output:
      killed: boolean
      message: string
      reset?: boolean
      cancelled_spawn?: boolean
