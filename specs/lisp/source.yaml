# yaml-language-server: $schema=../../spec.schema.json
x-arguments:
  file_path: &file_path
    type: string
    path: write
    description: The Lisp file, absolute or relative to the project root.
  readtable: &readtable
    type: string
    description: The readtable that the file is written for, if the file does not name it. Only delimiters are then checked.
  dry_run: &dry_run
    type: boolean
    default: false
    description: Show the outcome and write nothing.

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
    description: >-
      Read a Lisp file as an outline with one line for each form, and show in full only the forms that match a pattern.
      Other files come in pages of lines.
    hints: [read-only]
    input:
      path:
        type: string
        path: read
        description: The file, absolute or relative to the project root.
      collapsed:
        type: boolean
        default: true
        description: Set to false for the plain text, in pages.
      name_pattern?:
        type: string
        description: A regular expression. Forms whose name matches, in any case, are shown in full.
      content_pattern?:
        type: string
        description: A regular expression. Forms whose text matches are shown in full. In other files, the lines around each match.
      offset:
        type: integer
        minimum: 0
        default: 0
        description: How many lines to skip. An outline is never paged.
      limit:
        type: integer
        minimum: 1
        default: 500
        description: The most lines in a page.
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
    description: >-
      Search the project's Lisp files for a regular expression, and get the form around each hit, with its address for
      the edit tools. Nothing needs to be loaded. Follows .gitignore.
    hints: [read-only]
    # Longer than any search, which ends itself and returns what it has found.
    timeout: 310
    lint:
      # A search ends after 15 s, unless its caller asks for more.
      long-timeout: off
    input:
      pattern:
        type: string
        description: A regular expression, tried on each line.
      path?:
        type: string
        path: read
        description: A file or folder to search. The default is the project root.
      recursive:
        type: boolean
        default: true
        description: Search subfolders too.
      case_insensitive:
        type: boolean
        default: false
        description: Ignore case.
      form_types?:
        type: string[]
        description: Keep only hits in forms of these types, such as defun or defmethod.
      limit:
        type: integer
        minimum: 1
        default: 200
        description: The most matching lines.
      include_form:
        type: boolean
        default: false
        description: Include each form's text. A long form is cut down to its ends and the lines around the hits.
      timeout_seconds:
        type: number
        exclusiveMinimum: 0
        maximum: 300
        default: 15
        description: When to stop and return the hits so far.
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
    description: >-
      Check that the parentheses, strings and comments of a Lisp file or snippet are closed, and get likely fixes from
      its indentation. Give either path or code.
    hints: [read-only]
    input:
      # Not marked as a path, because a blank one beside code must not need a project root.
      path?:
        type: string
        description: A file, absolute or relative to the project root.
      code?:
        type: string
        description: Lisp text.
      offset?:
        type: integer
        minimum: 0
        description: With path, how many characters to skip.
      limit?:
        type: integer
        minimum: 0
        description: With path, how many characters to check. 0 means all.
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
      Replace or delete one form of a Lisp file, or insert forms beside it. The rest of the file keeps its bytes.
      Missing or surplus closing parentheses in the content are repaired from its indentation.
    hints: [destructive]
    input:
      file_path: *file_path
      form_type:
        type: string
        description: The form's first symbol, such as defun or defmethod.
      form_name:
        type: string
        description: >-
          Its name. For a method, add qualifiers and the lambda list, as in "draw :after ((s square))". A prefix such
          as "#+ecl " picks a variant, and a suffix such as "[1]" picks among several, from 0.
      operation:
        enum: [replace, insert_before, insert_after, delete]
        description: What to do at that form.
      content?:
        type: string
        description: One whole form to replace it with, or any number to insert. Not for delete.
      dry_run: *dry_run
      normalize_blank_lines:
        type: boolean
        default: false
        description: Leave exactly one blank line on each side of an edit at top level.
      readtable?: *readtable
      guard?:
        type: LispEditGuard
        description: An edit_guard from another tool. The edit is refused if the file has changed since.
      guard_token?:
        type: string
        description: A guard as one string, as a dry run gives it. Not together with guard.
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
    description: >-
      Replace a piece of text inside one form of a Lisp file. Cheaper than lisp-edit-form for a small change. Give
      form_type, form_name, old_text and new_text, or several such patches. If any outcome does not parse, nothing is written.
    hints: [destructive]
    input:
      file_path: *file_path
      form_type?: &form_type
        type: string
        description: The form's first symbol, such as defun.
      form_name?: &form_name
        type: string
        description: Its name, as for lisp-edit-form.
      old_text?: &old_text
        type: string
        description: Text that occurs exactly once in the form. Spaces count.
      new_text?: &new_text
        type: string
        description: What takes its place. It may be empty.
      patches?:
        description: Several patches, applied in order, all or none.
        items:
          fields:
            form_type: *form_type
            form_name: *form_name
            old_text: *old_text
            new_text: *new_text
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
