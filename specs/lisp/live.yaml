# yaml-language-server: $schema=../../spec.schema.json
x-symbol: &symbol
  type: string
  minLength: 1
  description: Such as pkg:name or (setf name).
x-package: &package
  type: string
  description: For a bare symbol, else CL-USER.
x-notices: &notices
  type: string[]
  description: What else happened in the image, such as an error in another thread, or an init hook that is still loading.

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
      Evaluate Common Lisp in this session's SBCL image. Gives the last value and output, or an error's restarts, frames
      and locals.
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
        description: An in-package lasts one call.
      print_level?:
        type: integer
        minimum: 0
        description: Print depth.
      print_length?:
        type: integer
        minimum: 0
        description: Elements printed per list.
      timeout_seconds:
        type: number
        exclusiveMinimum: 0
        default: 300
        description: Interrupts, keeping state.
      max_output_length:
        type: integer
        minimum: 0
        default: 50000
        description: Most characters of value, stdout and stderr.
      safe_read:
        type: boolean
        default: false
        description: "Refuse #. in code."
      include_result_preview:
        type: boolean
        default: true
        description: Show a compound value's parts.
      preview_max_depth:
        type: integer
        minimum: 0
        default: 1
        description: Levels shown.
      preview_max_elements:
        type: integer
        minimum: 0
        default: 8
        description: Parts shown.
      locals_preview_frames:
        type: integer
        minimum: 0
        default: 0
        description: Frames whose locals to preview on error. Best with (debug 3).
      locals_preview_max_depth:
        type: integer
        minimum: 0
        default: 1
        description: Levels shown.
      locals_preview_max_elements:
        type: integer
        minimum: 0
        default: 5
        description: Parts shown.
      locals_preview_skip_internal:
        type: boolean
        default: true
        description: Skip SBCL's frames.
    output:
      value?:
        type: string
        description: The printed value of the last form. Absent after an error.
      value_count?:
        type: integer
        description: How many values the form returned, unless it was one.
      values?:
        description: The first 100, if there were several.
        items:
          fields:
            value: string
            object_id?: string
      notices?: *notices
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
    description: Show the parts of a Lisp object from an earlier result.
    hints: [read-only]
    input:
      id:
        type: string
        description: Its "o-" id. The latest 1,000 work.
      max_depth:
        type: integer
        minimum: 0
        default: 1
        description: Levels shown.
      max_elements:
        type: integer
        minimum: 0
        default: 50
        description: Parts shown.
    output: LispInspection

  load-system:
    group: lisp
    description: >-
      Compile and load an ASDF system, and get located warnings. Finds .asd files under the root. Repeat after edits.
    hints: [destructive, open-world]
    timeout: { field: timeout_seconds }
    lint:
      # Existing callers count on this default, and others can pass less.
      long-timeout: off
    input:
      system:
        type: string
        minLength: 1
        description: Its name.
      force:
        type: boolean
        default: true
        description: Reload unchanged files too.
      clear_fasls:
        type: boolean
        default: false
        description: Recompile everything.
      timeout_seconds:
        type: number
        exclusiveMinimum: 0
        default: 120
        description: When to interrupt.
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
      notices?: *notices
    examples:
      - files:
          shapes.asd: (defsystem "shapes" :components ((:file "shapes")))
          shapes.lisp: (defun area (side) (* side side))
        input: { system: shapes }
        output: { status: loaded, warnings: 0 }

  run-tests:
    group: lisp
    description: >-
      Test an ASDF system in a fresh SBCL, and reload it. Only "pass" means tests ran and passed.
    hints: [destructive, open-world]
    timeout: { field: timeout_seconds }
    lint:
      # Existing callers count on this default, and others can pass less.
      long-timeout: off
    input:
      system:
        type: string
        minLength: 1
        description: It or its test system.
      framework:
        type: string
        default: auto
        description: auto, rove, fiveam, prove or asdf.
      test?:
        type: string
        description: Only this package::name or suite.
      tests?:
        type: string[]
        description: Several, in place of test.
      in_image?:
        type: boolean
        description: Use the REPL's state.
      timeout_seconds:
        type: number
        default: 300
        description: When to interrupt.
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
      tests_not_run?:
        type: string[]
        description: Up to 500 tests that are defined, but which the system's test-op left out.
      recompiled?:
        type: string[]
        description: The project's files that the test process had to compile.
      notices?: *notices
      compiler_output?: string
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
    description: Find the file and line that define a loaded symbol.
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
    description: Show a loaded symbol's kind, arguments, documentation and place.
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
    description: List the Lisp workers, their sessions and the init hook's state.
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
              description: Threads still running that were started by a call which timed out or was cancelled.
            running_threads?:
              type: string[]
              description: The names of up to 50 threads that evaluated code had running when its last call ended.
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
      Discard this session's Lisp image and all loaded in it, for a clean one. Also resets the circuit breaker.
    hints: [destructive, idempotent]
    input:
      reset:
        type: boolean
        default: false
        description: Start the new one now.
    output:
      killed: boolean
      message: string
      reset?: boolean
      cancelled_spawn?: boolean
