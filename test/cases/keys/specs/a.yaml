format: 2
tool: {}
server:
  name: [a]
groups:
  files:
    enabled: no
    requires: [fils]
tools:
  a:
    descripton: Misspelt.
    readonyl: true
    hints: [read-onyl]
    group: flies
  b:
    description: Clashing.
    hints: [read-only, destructive]
    timeout: 0
    input:
      size: { description: Size, at most 9 }
      count:
  "c d":
    description: A space in the name.
  e:
    hints: [additive]
    opensSession: true
    timeout: { field: secs }
  f:
    description: No hint.
    description: Twice.
  g:
    description: No hint.
