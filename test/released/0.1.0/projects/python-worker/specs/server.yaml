server:
  name: tally

groups:
  tally:
    stateful: true

workers:
  python:
    command: [python3, ../worker/tally.py]
    files: ../worker
    spares: 1

tools:
  add-to-tally:
    group: tally
    description: Add a number to this session's total.
    hints: [additive]
    worker: python
    input:
      amount: number
    output:
      total: number
