# yaml-language-server: $schema=../spec.schema.json
groups:
  files:
    description: Read, write and list the files of one project.
    instructions: >-
      File tools work under a project root. If they report that none is set, call fs-set-project-root first.
      If that returns a session, pass it to every later call.
    stateful: true
    handlers: ../handlers/files

tools:
  fs-read-file:
    group: files
    description: Read a UTF-8 text file. A long file comes in pages, and the result says where the next one starts.
    hints: [read-only]
    input:
      path:
        type: string
        path: read
        description: The file, absolute or relative to the project root.
      offset:
        type: integer
        minimum: 0
        default: 0
        description: How many characters to skip.
      limit:
        type: integer
        minimum: 0
        maximum: 1048576
        default: 1048576
        description: The most characters to return.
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
    description: >-
      Write a whole text file, and make its folders if they are missing. An existing file is replaced, but for a Lisp
      file while the Lisp edit tools are served.
    hints: [destructive, idempotent]
    input:
      path:
        type: string
        path: write
        description: The file, relative to the project root.
      content:
        type: string
        description: The file's new text.
      allow_unparseable_overwrite:
        type: boolean
        default: false
        description: Replace a Lisp file that does not parse. It has no effect on one that does.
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
    description: List the files and folders in a folder. Compiled Lisp files are left out.
    hints: [read-only]
    input:
      path:
        type: string
        path: read
        description: The folder, absolute or relative to the project root.
      show_hidden:
        type: boolean
        default: false
        description: Also list names that start with a dot.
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
    description: Show the project root, where it came from, and the server's working folder.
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
    description: Set the project root of this session. File tools work only under it.
    hints: [read-only]
    opensSession: true
    input:
      path:
        type: string
        minLength: 1
        description: An existing folder, absolute or relative to the current root.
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
