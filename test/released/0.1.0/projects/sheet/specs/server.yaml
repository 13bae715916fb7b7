server:
  name: sheet
  version: 1.0.0
  instructions: >-
    A person may be changing the board while you do, so call list_shapes before you rely on a position. Positions are
    pixels from the top left.
  setup: ../store.ts
  static: ../page

config:
  file:
    type: string
    default: board.json
    env: SHEET_FILE
    flag: board
    description: Where the board is kept.

schemas:
  Kind:
    enum: [rect, ellipse, text, sticky, pen]
  Color:
    type: string
    pattern: "^(#([0-9a-fA-F]{3}){1,2}|red|orange|yellow|green|blue|purple|pink|gray|black|white)$"
    description: "Red, orange, yellow, green, blue, purple, pink, gray, black or white, in lower case; or #rgb or #rrggbb."
  Point:
    fields:
      x:
        type: number
        minimum: -10000
        maximum: 10000
        description: Pixels to the right of the shape's x.
      y:
        type: number
        minimum: -10000
        maximum: 10000
        description: Pixels below the shape's y.
  Shape:
    fields:
      id: integer
      kind: Kind
      x: number
      y: number
      w: number
      h: number
      text: string
      color: string
      points?:
        type: Point[]
        description: A pen's stroke, which is stretched to fill w and h.
  Board:
    fields:
      revision:
        type: integer
        description: Rises with each change.
      shapes:
        type: Shape[]
        description: From back to front.

resources:
  board:
    uri: sheet://board
    description: The shapes. A subscriber hears of each change.
    mimeType: application/json
    handler: ../handlers.ts#listShapes

  view:
    uri: ui://sheet/view
    description: The board, to look at and change.
    file: ../page/index.html
    app:
      border: true
