# yaml-language-server: $schema=../../spec.schema.json
x-arguments:
  file_path: &file_path
    type: string
    path: write
    description: The Lisp file.
  readtable: &readtable
    type: string
    description: Its readtable, if it names none.
  dry_run: &dry_run
    type: boolean
    default: false
    description: Preview only.

schemas:
  LispEditGuard:
    fields:
      version: integer
      path?: string
      abs_path: string
      file_digest: string
      form_start: integer
      form_end: integer
      form_digest: string
  LispParenFix:
    fields:
      line: integer
      original: string
      repaired: string
      delta: integer
      added: integer
      removed: integer
      column:
        type: integer
        description: Where the line changes, from 1.
      removed_columns: integer[]
      before_comment: boolean
      truncated: boolean
      crlf: boolean

tools:
  lisp-read-file:
    group: lisp
    description: Outline a Lisp file, one line per form, with matching forms in full. Other files come in pages.
    hints: [read-only]
    input:
      path:
        type: string
        path: read
        description: The file.
      collapsed:
        type: boolean
        default: true
        description: False gives plain text, in pages.
      name_pattern?:
        type: string
        description: Regex on form names, any case.
      content_pattern?:
        type: string
        description: Regex on form text, or other files' lines.
      offset:
        type: integer
        minimum: 0
        default: 0
        description: Lines to skip. Not for outlines.
      limit:
        type: integer
        minimum: 1
        default: 500
        description: Lines per page.
      readtable?: *readtable
    output:
      text: string
      path: string
      mode:
        enum: [lisp-collapsed, raw, text-filtered, lisp-snippet, text-snippet]
      meta:
        fields:
          total_forms?: integer
          expanded_forms?: integer
          name_matches?: integer
          comment_lines?: integer
          blank_lines?: integer
          source_lines?: integer
          total_lines?: integer
          truncated?: boolean
          unparseable?: boolean
          unparseable_from_line?: integer
          forms_read_past?:
            type: integer
            description: The forms listed after the one that does not parse.
    examples:
      - description: An outline, with one form in full.
        files: &shapes
          shapes.lisp: |
            (defun area (side)
              (* side side))

            (defun perimeter (side)
              (* 4 side))
        input: { path: shapes.lisp, name_pattern: ^area$ }
        output:
          mode: lisp-collapsed
          meta: { total_forms: 2, expanded_forms: 1 }

  clgrep-search:
    group: lisp
    description: Search Lisp files, loaded or not, and get each hit's form and edit address. Follows .gitignore.
    hints: [read-only]
    # Longer than any search, which ends itself and returns what it has found.
    timeout: 310
    lint:
      # A search ends after 15 s, unless its caller asks for more.
      long-timeout: off
    input:
      pattern:
        type: string
        description: Regex, tried per line.
      path?:
        type: string
        path: read
        description: File or folder, else the root.
      recursive:
        type: boolean
        default: true
        description: Search subfolders.
      case_insensitive:
        type: boolean
        default: false
        description: Ignore case.
      form_types?:
        type: string[]
        description: Only in these, such as defun.
      limit:
        type: integer
        minimum: 1
        default: 200
        description: Most lines.
      include_form:
        type: boolean
        default: false
        description: Add each form's text.
      timeout_seconds:
        type: number
        exclusiveMinimum: 0
        maximum: 300
        default: 15
        description: Then returns the hits so far.
    output:
      count:
        type: integer
        description: The number of forms.
      limited: boolean
      timed_out: boolean
      notes?: string[]
      matches:
        items:
          fields:
            file: string
            line: integer
            match: string
            match_lines:
              items:
                fields:
                  line: integer
                  match: string
            package: string
            form-type: string | null
            form-name:
              type: string | null
              description: With form-type, an address for the edit tools.
            signature: string
            form-start-line: integer
            form-end-line: integer
            form-start-byte:
              type: integer
              description: In characters, from 0.
            form-end-byte:
              type: integer
              description: In characters, exclusive.
            form?: string
            unterminated?: boolean
    examples:
      - files: *shapes
        input: { pattern: 4 side }
        output:
          matches: [{ file: shapes.lisp, line: 5, form-type: defun, form-name: perimeter }]

  lisp-check-parens:
    group: lisp
    description: Find unclosed parentheses, strings and comments in path or code, with likely fixes.
    hints: [read-only]
    input:
      # Not marked as a path, because a blank one beside code must not need a project root.
      path?:
        type: string
        description: A file.
      code?:
        type: string
        description: Or Lisp text.
      offset?:
        type: integer
        minimum: 0
        description: Characters of path to skip.
      limit?:
        type: integer
        minimum: 0
        description: Characters to check. 0 is all.
    output:
      ok: boolean
      kind?:
        enum: [extra-close, mismatch, unclosed, unclosed-string, unclosed-block-comment, reader-error, too-large]
      expected?: string | null
      found?: string | null
      position?:
        description: In characters of the whole file. The offset counts from 0, the line and column from 1.
        fields:
          offset: integer
          line: integer
          column: integer
      message?: string
      window?:
        fields:
          offset: integer
          length: integer
          first_line: integer
      likely_fixes?: LispParenFix[]
      likely_fixes_omitted?: integer
      next_top_level_line?: integer
      false_positive?:
        type: boolean
        description: Lisp reads the text, since square and curly brackets are part of a symbol.
      next_tool?: string
      fix_code?: string
      required_args?: string[]
    examples:
      - input: { code: (defun area (side) (* side side) }
        output: { ok: false, kind: unclosed }

  lisp-edit-form:
    group: lisp
    description: >-
      Replace or delete one form of a Lisp file, or insert beside it. Repairs closing parentheses from indentation.
    hints: [destructive]
    input:
      file_path: *file_path
      form_type:
        type: string
        description: Such as defun.
      form_name:
        type: string
        description: >-
          Its name, or a method as "draw :after ((s square))". Prefix "#+ecl " or suffix "[1]" (from 0) picks among
          several.
      operation:
        enum: [replace, insert_before, insert_after, delete]
        description: What to do.
      content?:
        type: string
        description: One whole form, or several to insert.
      dry_run: *dry_run
      normalize_blank_lines:
        type: boolean
        default: false
        description: Leave one blank line on each side.
      readtable?: *readtable
      guard?:
        type: LispEditGuard
        description: Another tool's edit_guard. Refuses if the file has changed.
      guard_token?:
        type: string
        description: Or a dry run's guard.
    output:
      path: string
      operation: string
      form_type: string
      form_name: string
      line:
        type: integer
        description: Where the addressed form began.
      would_change: boolean
      hard_link_cut?:
        type: boolean
        description: The file had another hard link, which keeps the old text.
      bytes:
        type: integer
        description: The characters in the file after the edit.
      forms?:
        type: integer
        description: How many forms were inserted.
      parinfer_warning?:
        type: string
        description: What the repair changed in the content.
      bracket_warning?: string
      kept_feature_expression?: string
      inactive_form?: boolean
      blank_lines_normalized?: boolean
      original?: string
      preview?:
        type: string
        description: In a dry run, the whole file.
      preview_form?: string
      guard_token?:
        type: string
        description: In a dry run, a guard that holds while the file stays as it is.
    examples:
      - description: The missing parenthesis is repaired.
        files: *shapes
        input:
          file_path: shapes.lisp
          form_type: defun
          form_name: area
          operation: replace
          content: (defun area (side) (expt side 2)
          dry_run: true
        output: { would_change: true, preview_form: (defun area (side) (expt side 2)) }

  lisp-patch-form:
    group: lisp
    description: Replace text inside one Lisp form, for small edits. Writes nothing if the outcome does not parse.
    hints: [destructive]
    input:
      file_path: *file_path
      form_type?:
        type: string
        description: Such as defun.
      form_name?:
        type: string
        description: As for lisp-edit-form.
      old_text?:
        type: string
        description: Occurs exactly once in the form.
      new_text?:
        type: string
        description: May be empty.
      patches?:
        description: Or several, in order, all or none.
        items:
          fields:
            form_type: string
            form_name: string
            old_text: string
            new_text: string
      dry_run: *dry_run
      readtable?: *readtable
    output:
      path: string
      form_type?: string
      form_name?: string
      would_change: boolean
      hard_link_cut?:
        type: boolean
        description: The file had another hard link, which keeps the old text.
      bytes:
        type: integer
        description: The characters in the file after the edit.
      delta?:
        type: integer
        description: The characters that the file gains.
      bracket_warning?: string
      patches?:
        type: integer
        description: How many patches the batch held.
      bracket_warnings?:
        items:
          fields:
            patch: integer
            warning: string
      operation?: string
      original?: string
      preview?:
        type: string
        description: In a dry run, the form, or for a batch the whole file.
    examples:
      - files: *shapes
        input:
          file_path: shapes.lisp
          form_type: defun
          form_name: perimeter
          old_text: (* 4 side)
          new_text: (* side 4.0)
        output: { would_change: true, delta: 2 }
