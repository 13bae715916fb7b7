workers:
  batch:
    command: [run-node, ../programs/worker.mjs, 'a "b" & c\']
upstreams:
  files:
    command: [run-node, "{config.server}", --workspace, "{config.folder}"]
config:
  server: { type: string, description: The file of another server., env: OTHER_SERVER }
  folder: { type: string, description: Its workspace., env: OTHER_FOLDER }
tools:
  run:
    description: Run a program.
    hints: [read-only]
    input:
      program: { enum: [node, npm, run-node, bare-node, only-here, tools/local] }
      args: { type: "string[]", allowDash: true }
    command: ["{program}", "{args}"]
  stall:
    description: Run a tree of programs past the deadline.
    hints: [read-only]
    timeout: 5
    input:
      record: string
    command: [run-node, ../programs/tree.mjs, "{record}"]
  own-path:
    description: Run a program from a PATH of the spec's.
    hints: [read-only]
    input:
      folder: string
    command:
      run: [only-here]
      env: { Path: "{folder}" }
  system:
    description: Name the system.
    hints: [read-only]
    command:
      platforms:
        windows: [cmd, /c, echo, windows]
        other: [echo, other]
  arguments:
    description: Give the worker's arguments.
    hints: [read-only]
    worker: batch
  crash:
    description: End the worker.
    hints: [read-only]
    worker: batch
  read-there:
    description: Read a file through the other server.
    hints: [read-only]
    upstream: files/fs-read-file
    input:
      path: string
  isolated:
    description: Read a file from a process of its own.
    hints: [read-only]
    isolate: true
    input:
      file: string
