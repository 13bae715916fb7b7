tools:
  archive:
    description: Archive old notes.
    hints: [additive]
    output:
      days: integer
