# yaml-language-server: $schema=../../spec.schema.json
groups:
  lisp:
    description: Read and edit Common Lisp source, and work in a live SBCL image.
    instructions: >-
      For Common Lisp, prefer these tools to plain reads, writes and the shell. The SBCL image keeps its state, sees an
      edit only after load-system or run-tests, and writes no file. Look with clgrep-search and lisp-read-file, try with
      repl-eval, edit with lisp-patch-form or lisp-edit-form, then mend warnings and call run-tests. Follow the project's style. The prompts
      repl-driven-development and common-lisp-expert have more.
    requires: [files]
    stateful: true
    handlers: ../../handlers/lisp

# The numbers are strings here, so that a bad one is a warning and does not stop the server.
config:
  sbcl:
    type: string
    default: sbcl
    flag: sbcl
    description: The SBCL program that Lisp workers run on.
  lispAttach?:
    type: string
    env: MCP_LISP_ATTACH
    flag: lisp-attach
    description: The address that (toolwright:start-listener) printed. The Lisp tools then work in that image.
  lispNoPool?:
    type: string
    env: MCP_NO_WORKER_POOL
    description: Any value but 0 makes all sessions share one Lisp image.
  lispSpares:
    type: string
    default: "1"
    env: CL_MCP_WORKER_POOL_WARMUP
    description: How many Lisp workers are kept ready.
  lispMaxWorkers:
    type: string
    default: "16"
    env: CL_MCP_MAX_POOL_SIZE
    description: The most Lisp workers at once, spares included.
  lispSwank?:
    type: string
    env: MCP_WORKER_SWANK
    description: Any value but 0 starts Swank in each session's Lisp worker, on a free port.
  lispInitSystem?:
    type: string
    env: MCP_WORKER_INIT_SYSTEM
    description: A system for the first session's worker to load. It turns the init hook on.
  lispInitEval?:
    type: string
    env: MCP_WORKER_INIT_EVAL
    description: Code for the init hook to evaluate after that load.
  lispInitPackage:
    type: string
    default: CL-USER
    env: MCP_WORKER_INIT_PACKAGE
    description: The package in which that code is read.
  lispInitEntry?:
    type: string
    env: MCP_WORKER_INIT_ENTRY
    description: A function for the init hook to call last, as PACKAGE:NAME.
  lispInitMaxFailures:
    type: string
    default: "1"
    env: MCP_WORKER_INIT_MAX_FAILURES
    description: The failures after which the init hook stays off.
  lispInitMode:
    type: string
    default: singleton
    env: MCP_WORKER_INIT_MODE
    description: The init hook's mode. There is only singleton.

workers:
  lisp:
    group: lisp
    files: ../../handlers/lisp/worker
    setup: ../../handlers/lisp/live/setup.ts
    afterLoss: Call load-system again for what you had loaded.
