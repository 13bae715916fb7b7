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
    description: >-
      Read the Common Lisp HyperSpec's page for a standard symbol or a numbered section. It comes from a local copy, or
      else from the web. For any other symbol, use code-describe.
    hints: [read-only, open-world]
    input:
      query:
        type: string
        minLength: 1
        description: A symbol such as loop, or a section number such as 22.3.
      include_content:
        type: boolean
        default: true
        description: Give the page's text, and not only its address.
      brief:
        type: boolean
        default: false
        description: Give only the syntax and the arguments, which come before the description.
      offset:
        type: integer
        minimum: 0
        default: 0
        description: How many characters to skip. Text comes 8,000 characters at a time.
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
      Create a Common Lisp project under the project root: a package-inferred ASDF system, a first test, and notes for
      agents. It loads nothing.
    hints: [destructive]
    input:
      name:
        type: string
        description: The system's name. A lower-case letter, then lower-case letters, digits or hyphens, 64 at most.
      description?:
        type: string
        description: What the project is for. One line, with no double quote or backslash.
      author:
        type: string
        default: Unknown
        description: Who writes it. One line, with no double quote or backslash.
      license:
        type: string
        default: MIT
        description: The name of its licence. One line, with no double quote or backslash.
      destination:
        type: string
        default: scaffolds
        description: The folder in which to make the project's folder, relative to the project root.
      framework:
        type: string
        default: rove
        description: The test framework, rove or fiveam.
      overwrite:
        type: boolean
        default: false
        description: Replace an earlier scaffold of this name. All that is in its folder is lost.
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
