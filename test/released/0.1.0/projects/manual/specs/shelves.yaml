schemas:
  Color:
    enum: [red, green]
  Box:
    fields:
      id: integer
      color: Color
      inside?: Box[]
tools:
  add-box:
    description: Put a box on a shelf.
    hints: [additive]
    input:
      shelf: integer | string
      color:
        type: Color
        default: red
        description: The colour of its label.
    output: Box
    examples:
      - input: { shelf: 3 }
        output: { color: red }
