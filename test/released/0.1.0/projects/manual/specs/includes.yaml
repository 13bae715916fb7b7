include:
  - toolwright/files
