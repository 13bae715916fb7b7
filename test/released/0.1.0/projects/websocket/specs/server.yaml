server:
  name: clock
tools:
  now:
    description: Tell the time.
    hints: [read-only]
    output:
      time:
        type: string
        format: date-time
