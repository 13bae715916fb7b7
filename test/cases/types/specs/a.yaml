schemas:
  Color:
    enum: [red, green]
  Loop: Loop | string
  Chain:
    fields:
      next: { type: Chain, default: {} }
tools:
  a:
    description: Faults of types.
    hints: [read-only]
    input:
      a: Colour
      b: int
      c: string?
      d: [string]
      e: { type: string, minLenght: 1 }
      f: { type: "string[]", maxLength: 3 }
      g: { type: string, pattern: "(" }
      h: { type: Color, default: blue }
      i: { type: string, default: 1.10 }
      j: { type: string, enum: [1.10, b] }
      k: { type: integer, path: read }
      l: { type: string, format: mail }
      m: { type: integer, default: 9007199254740993 }
      n: { type: string, required: true }
      o: { $ref: "https://example.com/o.json" }
      p: { type: integer, minimum: 5, maximum: 1 }
      q: { street: string }
      a?: string
  b:
    description: Broken promises.
    hints: [read-only]
    outputFile: true
    input:
      to: { type: string, path: write }
      outputFile: string
      region: { type: number, x-mcp-header: Region }
  c:
    description: Examples that fail.
    hints: [read-only]
    input:
      color: Color
    output:
      count: integer
      total: integer
    examples:
      - input: { color: rde }
      - input: { color: red }
        output: { cuont: 1 }
      - input: { color: blue }
        error: invalid-arguments
  d:
    description: JSON Schema in the wrong place.
    hints: [read-only]
    input:
      type: object
      properties:
        title: { type: string }
        size: { type: integer }
  e:
    description: No object.
    hints: [read-only]
    input: string[]
