server:
  setup: ../setup.ts
