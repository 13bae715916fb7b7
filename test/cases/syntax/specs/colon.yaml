tools:
  a:
    description: Note: this needs quotes
