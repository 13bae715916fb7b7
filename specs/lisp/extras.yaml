# yaml-language-server: $schema=../../spec.schema.json
config:
  clhs?:
    type: string
    env: MCP_CLHS_DIR
    flag: clhs
    description: The folder of a copy of the HyperSpec. Without it, the usual places are tried.
  clhsUrl:
    type: string
    default: https://www.lispworks.com/documentation/HyperSpec/
    env: MCP_CLHS_URL
    flag: clhs-url
    description: The site to read the HyperSpec from when there is no copy.

tools:
  clhs-lookup:
    group: lisp
    description: Read the HyperSpec on a standard symbol or section, from a local copy or the web.
    hints: [read-only, open-world]
    input:
      query:
        type: string
        minLength: 1
        description: Such as loop or 22.3.
      include_content:
        type: boolean
        default: true
        description: False gives only the URL.
      brief:
        type: boolean
        default: false
        description: Only syntax and arguments.
      offset:
        type: integer
        minimum: 0
        default: 0
        description: Characters to skip.
    output:
      symbol?: string
      section?: string
      url:
        type: string | null
        description: Null for a symbol whose page could not be looked up.
      source:
        enum: [local, remote, image]
        description: With image, the text is SBCL's own documentation and not the standard's.
      text?: string
      next_offset?:
        type: integer
        description: The offset at which the text goes on.
      note?:
        type: string
        description: Why the page is missing, and how to get it.

  project-scaffold:
    group: lisp
    description: >-
      Create a package-inferred ASDF project with a first test. Texts are one line, without quotes or backslashes.
    hints: [destructive]
    input:
      name:
        type: string
        description: Lower-case letters, digits and hyphens.
      description?:
        type: string
        description: Its purpose.
      author:
        type: string
        default: Unknown
        description: Who writes it.
      license:
        type: string
        default: MIT
        description: Its licence.
      destination:
        type: string
        default: scaffolds
        description: Its parent folder.
      framework:
        type: string
        default: rove
        description: rove or fiveam.
      overwrite:
        type: boolean
        default: false
        description: Erase an earlier scaffold of this name.
    output:
      created: boolean
      path: string
      absolute_path: string
      files:
        type: string[]
        description: Relative to the project's folder.
      framework: { enum: [rove, fiveam] }
      next_steps: string[]
      warning?: string
    examples:
      - input: { name: shapes, framework: fiveam }
        output: { created: true, framework: fiveam }

prompts:
  repl-driven-development:
    group: lisp
    description: How to explore, edit and test a Common Lisp project with these tools.
    file: guides/repl-driven-development.md
  common-lisp-expert:
    group: lisp
    description: How to write idiomatic Common Lisp, and the traps to avoid.
    file: guides/common-lisp-expert.md
