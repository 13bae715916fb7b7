# yaml-language-server: $schema=../spec.schema.json
groups:
  files:
    description: Read, write and list the files of one project.
    instructions: >-
      Paths are absolute or relative to the project root. If a tool says that none is set, call fs-set-project-root,
      and pass any session that it returns to later calls.
    stateful: true
    handlers: ../handlers/files

tools:
  fs-read-file:
    group: files
    description: Read a UTF-8 text file, in pages if it is long.
    hints: [read-only]
    input:
      path:
        type: string
        path: read
        description: The file.
      offset:
        type: integer
        minimum: 0
        default: 0
        description: Characters to skip.
      limit:
        type: integer
        minimum: 0
        maximum: 1048576
        default: 1048576
        description: Most characters.
    output:
      text: string
      path: string
      offset: integer
      limit: integer
      truncated?:
        type: boolean
        description: Present when more of the file remains.
      next_offset?:
        type: integer
        description: The offset of the next page.
      file_length?:
        type: integer
        description: The size of the whole file, in bytes.
      read_length?:
        type: integer
        description: The characters returned.
      note?:
        type: string
        description: Why the text is empty.
    examples:
      - description: The first page of a file.
        files:
          notes.txt: Measure twice.
        input: { path: notes.txt, limit: 7 }
        output: { text: Measure, truncated: true, next_offset: 7 }
      - description: Nothing outside the root can be read.
        input: { path: ../secret.txt }
        error: outside-workspace

  fs-write-file:
    group: files
    description: Create or replace a text file, making its folders. For an existing Lisp file, use the edit tools.
    hints: [destructive, idempotent]
    input:
      path:
        type: string
        path: write
        description: The file.
      content:
        type: string
        description: Its new text.
      allow_unparseable_overwrite:
        type: boolean
        default: false
        description: Replace a Lisp file that does not parse.
    output:
      success: boolean
      path: string
      bytes:
        type: integer
        description: The characters written.
      unparseable?:
        type: boolean
        description: The Lisp file was written, and does not parse.
      hard_link_cut?:
        type: boolean
        description: The file had another hard link, which keeps the old text.
    examples:
      - input: { path: notes/today.txt, content: Buy milk. }
        output: { success: true, bytes: 9 }

  fs-list-directory:
    group: files
    description: List a folder, without compiled Lisp files.
    hints: [read-only]
    input:
      path:
        type: string
        path: read
        description: The folder.
      show_hidden:
        type: boolean
        default: false
        description: Include dotfiles.
    output:
      entries:
        items:
          fields:
            name: string
            type:
              enum: [file, directory]
      path: string
      show_hidden: boolean
    examples:
      - files:
          .env: ""
          src/main.lisp: ""
        input: { path: . }
        output:
          entries: [{ name: src, type: directory }]

  fs-get-project-info:
    group: files
    description: Show the project root and where it came from.
    hints: [read-only]
    output:
      project_root: string
      cwd: string
      project_root_source:
        enum: [session, explicit, env, client, cwd]
        description: This session, --workspace, MCP_PROJECT_ROOT, the client's roots, or the working folder.
      relative_cwd:
        type: string | null
        description: The working folder from the root, or null if it lies outside.
      workers:
        type: object | null
        description: The Lisp workers, as total, bound, standby and max. Null with no pool.
    examples:
      - description: On a server that was started with --workspace.
        output: { project_root_source: explicit }

  fs-set-project-root:
    group: files
    description: Set the project root. File tools work only under it.
    hints: [read-only]
    opensSession: true
    input:
      path:
        type: string
        minLength: 1
        description: An existing folder.
    output:
      info:
        fields:
          project_root: string
          cwd: string
          previous_root:
            type: string
            description: The root before this call, or "(not set)".
          status: string
    examples:
      - input: { path: no-such-folder }
        error: not-found
