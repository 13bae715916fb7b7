server:
  setup: ../setup.ts
include:
  - toolwright/file
  - ./nowhere
  - not-installed
tools:
  broken: { description: Does not parse., hints: [read-only] }
  no-default: { description: Has no default export., hints: [read-only] }
  misnamed: { description: Names a missing export., hints: [read-only], handler: ../handlers/no-default.ts#run }
  needs-package: { description: Imports what is not installed., hints: [read-only] }
  Item: { description: Differs by case alone., hints: [read-only] }
  item: { description: Differs by case alone., hints: [read-only] }
