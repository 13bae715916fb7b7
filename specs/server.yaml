# yaml-language-server: $schema=../spec.schema.json
server:
  name: toolwright
  title: Toolwright's bundled server
  version: 0.1.0
  # Codex shows this line alone, until its model looks a tool up.
  instructions: >-
    Tools for a project's files and for Common Lisp: search, read and edit source by form, evaluate in a live SBCL, load
    systems and run tests. Other groups of tools may be on too.
