tools:
  b:
    input: { tags: string[] }
