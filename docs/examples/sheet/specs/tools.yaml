x-arguments:
  id: &id
    type: integer
    description: The shape's id.
  ids: &ids
    type: integer[]
    description: The shapes' ids.
  x: &x
    type: number
    minimum: 0
    maximum: 10000
    description: The left edge, in pixels.
  y: &y
    type: number
    minimum: 0
    maximum: 10000
    description: The top edge, in pixels.
  w: &w
    type: number
    minimum: 1
    maximum: 10000
    description: The width, in pixels.
  h: &h
    type: number
    minimum: 1
    maximum: 10000
    description: The height, in pixels.
  text: &text
    type: string
    maxLength: 10000
    description: Plain text to show in the shape.

tools:
  list_shapes:
    description: List the shapes on the board, and show it.
    hints: [read-only]
    handler: ../handlers.ts#listShapes
    app: view
    output: Board

  add_shape:
    description: Add a shape in front of the others. Each kind has a usual size and colour.
    hints: [additive]
    handler: ../handlers.ts#addShape
    input:
      kind:
        type: Kind
        description: A sticky is a note. A pen is a freehand line, and needs points.
      x: *x
      y: *y
      w?: *w
      h?: *h
      text?: *text
      color?: Color
      points?:
        type: Point[]
        minItems: 2
        maxItems: 5000
        description: For a pen, the points to join.
      key?:
        type: string
        maxLength: 100
        description: Any unique text. If a call with the same key came lately, its shape is returned and none is added.
    output: Shape
    examples:
      - input: { kind: sticky, x: 40, y: 40, text: Buy milk }
        output: { kind: sticky, color: yellow, text: Buy milk }
      - input: { kind: pen, x: 0, y: 0 }
        error: bad-points

  move_cell: &move
    description: Move a shape.
    hints: [destructive, idempotent]
    handler: ../handlers.ts#changeShape
    input:
      id: *id
      x: *x
      y: *y
    output: Shape

  move_shape:
    <<: *move
    description: Move a shape. This is another name for move_cell.

  resize_shape:
    description: Change a shape's size. Its top left corner stays.
    hints: [destructive, idempotent]
    handler: ../handlers.ts#changeShape
    input:
      id: *id
      w: *w
      h: *h
    output: Shape

  set_text:
    description: Replace a shape's text.
    hints: [destructive, idempotent]
    handler: ../handlers.ts#changeShape
    input:
      id: *id
      text: *text
    output: Shape

  set_color:
    description: Change a shape's colour.
    hints: [destructive, idempotent]
    handler: ../handlers.ts#changeShape
    input:
      id: *id
      color: Color
    output: Shape

  delete_shape:
    description: Delete a shape, and return what it was.
    hints: [destructive, idempotent]
    handler: ../handlers.ts#deleteShape
    input:
      id: *id
    output: Shape

  delete_shapes:
    description: Delete several shapes. One that is gone already is passed over.
    hints: [destructive, idempotent]
    handler: ../handlers.ts#deleteShapes
    input:
      ids: *ids
    output:
      deleted: integer

  restore_shapes:
    description: Bring back shapes that were deleted lately, with their ids and places.
    hints: [additive, idempotent]
    handler: ../handlers.ts#restoreShapes
    input:
      ids: *ids
    output:
      restored: integer

  clear_all:
    description: Delete every shape, also those that a person drew.
    hints: [destructive, idempotent]
    handler: ../handlers.ts#clearAll
    output:
      deleted: integer

  wait_for_change:
    description: Wait up to 10 s for anyone to change the board, and return it as it is then.
    hints: [read-only]
    handler: ../handlers.ts#waitForChange
    input:
      revision:
        type: integer
        description: The revision that you have seen. If the board has another, it comes at once.
    output: Board
