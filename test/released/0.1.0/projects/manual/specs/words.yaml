tools:
  count-words:
    description: Count the words in a text file.
    hints: [read-only]
    input:
      file:
        type: string
        path: read
        description: A file in the workspace.
    output:
      words: integer
