tools:
  search_text:
    description: Find the lines that match any of the patterns.
    hints: [read-only]
    input:
      patterns:
        type: string[]
        allowDash: true
      ignoreCase?: boolean
      context?: integer
      paths:
        type: string[]
        path: read
    command:
      run: [grep, -rn, [-e, "{patterns}"], { if: ignoreCase, then: -i }, "--context={context}", --, "{paths}"]
      parse: lines
      exitCodes: [0, 1]
