server:
  name: notes
  version: 1.10
  instructions: Search before you add.
groups:
  notes:
    description: Read and write notes.
config:
  storeDir:
    type: string
    default: .notes
    env: NOTES_DIR
    description: Where notes are kept.
schemas:
  Color:
    enum: [red, green]
  Note:
    fields:
      id: integer
      title: string
      tags?: string[]
      color: Color
      replies?: Note[]
tools:
  add-note:
    group: notes
    description: Add a note.
    hints: [additive]
    input:
      title:
        type: string
        minLength: 1
        description: One line.
      tags?: string[]
      color: { type: Color, default: red }
      attachment?: { type: string, path: read }
      place?:
        fields:
          shelf: integer | string
          side: { enum: [no, on, se], default: on }
    output: Note
    examples:
      - input: { title: Milk }
        output: { title: Milk, color: red }
  count-notes:
    description: |-
      Note: takes a | b # only
      and <b> is `text`, as are ${1+1}, a ` and */ \
    hints: [read-only]
    deprecated: Use add-note.
    timeout: 5
    output: integer
resources:
  note:
    uri: notes://{id}
    description: One note.
    input:
      id: integer
    handler: ../handlers/lookups.ts#note
prompts:
  sum-up:
    description: Sum up the notes.
    input:
      color?: Color
    template: Sum up my {{color}} notes.
