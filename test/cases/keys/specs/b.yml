tools:
  b:
    description: Again.
    hints: [additive]
