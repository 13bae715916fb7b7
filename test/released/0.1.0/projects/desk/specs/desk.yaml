format: 1
server:
  name: desk
  version: 1.0.0
  setup: ../handlers/setup.ts
  static: ../page

config:
  owner: { type: string, default: nobody, env: DESK_OWNER, flag: owner }
  key?: { type: string, secret: true, env: DESK_KEY }
  peer?: string

groups:
  basket: { stateful: true }
  admin: { enabled: false }

schemas:
  Note:
    fields:
      id: integer
      title: string
      color: { enum: [red, green] }

workers:
  adder: { command: [node, ../worker/adder.mjs], files: ../worker, setup: "../handlers/setup.ts#adderSetup" }

upstreams:
  peer: { url: "{config.peer}" }

tools:
  add-note:
    description: Add a note.
    hints: [additive]
    handler: ../handlers/notes.ts#addNote
    aliases: [new-note]
    input:
      title: string
      color: { enum: [red, green], default: red }
    output: Note
    examples:
      - { input: { title: Milk }, output: { id: 1, color: red } }
  list-notes:
    description: List the notes.
    hints: [read-only]
    handler: ../handlers/notes.ts#listNotes
    outputFile: true
    output: Note[]
  wipe-notes: { description: Delete every note., hints: [destructive], handler: "../handlers/notes.ts#wipeNotes" }
  recount:
    description: Count slowly.
    hints: [additive, long-running]
    handler: ../handlers/notes.ts#recount
    input: { shelf: string, ms: { type: integer, default: 0 } }
    output: { shelf: string, by: string }
  whoami: { description: Describe the call., hints: [read-only], handler: "../handlers/context.ts#whoami" }
  audit:
    { description: Audit., hints: [read-only], group: admin, scopes: [desk:admin], handler: "../handlers/context.ts#whoami" }
  survey: { description: Ask in every way., hints: [read-only], handler: "../handlers/context.ts#survey" }
  show: { description: Give each kind of block., hints: [read-only], handler: "../handlers/context.ts#show" }
  copy:
    description: Copy a file, and sign the copy.
    hints: [additive]
    handler: ../handlers/context.ts#copy
    input: { from: { type: string, path: read }, to: { type: string, path: write } }
    output: { path: string, size: integer, names: "string[]" }
  open-basket:
    { description: Start., hints: [read-only], group: basket, opensSession: true, handler: "../handlers/context.ts#fill", output: { items: integer } }
  fill-basket:
    { description: Add one., hints: [read-only], group: basket, handler: "../handlers/context.ts#fill", output: { items: integer } }
  add-apart:
    description: Add in a worker, and run a program.
    hints: [read-only]
    handler: ../handlers/reach.ts#addApart
    output: { sum: number, max: integer, exitCode: integer, killed: boolean }
  name-functions:
    description: Name the functions in Lisp text.
    hints: [read-only]
    isolate: { memory: 128 }
    handler: ../handlers/reach.ts#nameFunctions
    input: { code: string }
    output: "string[]"
  post:
    description: Send a request.
    hints: [additive, open-world]
    handler: ../handlers/reach.ts#post
    input: { url: string }
    output: { status: integer, body: string }
  ask-peer:
    description: Add a note on another server, from a handler.
    hints: [additive, open-world]
    handler: ../handlers/reach.ts#askPeer
  peer-note:
    description: Add a note on another server, with no code.
    hints: [additive, open-world]
    upstream: peer/add-note
    input: { text: string }
    with: { title: "{text}!", color: green }

resources:
  note:
    uri: desk://notes/{id}
    input: { id: integer }
    handler: ../handlers/notes.ts#note
    complete: ../handlers/notes.ts#completeNote

prompts:
  sum-up:
    description: Sum up the notes.
    input: { tone: string }
    handler: ../handlers/notes.ts#sumUp
