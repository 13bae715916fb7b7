tools:
  move:
    description: Move a file. It never replaces one.
    hints: [additive]
    input:
      from: { type: string, path: write, description: The file. }
      to: { type: string, path: write, description: Its new path. }
    examples:
      - description: The target exists.
        files:
          a.txt: one
          b.txt: two
        input: { from: a.txt, to: b.txt }
        error: exists
