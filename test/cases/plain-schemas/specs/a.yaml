tools:
  odd:
    description: Oddities that the standard allows.
    hints: [read-only]
    inputSchema:
      oneOf:
        - type: object
          properties:
            a: { type: string, nullable: true, format: color, default: 5 }
  wrong:
    description: Faults.
    hints: [read-only]
    input: {}
    inputSchema:
      $schema: http://json-schema.org/draft-04/schema#
      type: object
      properties:
        a: { $ref: "https://example.com/a.json" }
        b: { $ref: "#/$defs/none" }
        c: { type: text }
        d: { minLength: -1 }
