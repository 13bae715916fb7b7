tools:
  add-note:
    description: Add a note.
    hints: [additive]
    input:
      title: string
      tags?: string[]
    output:
      id: integer
