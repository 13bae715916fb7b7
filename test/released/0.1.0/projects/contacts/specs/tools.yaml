tools:
  list-contacts:
    description: List the contacts.
    hints: [read-only]
    cli: contacts list
    app: dashboard
    input:
      circle?:
        type: Circle
        description: Only those in this circle.
    output: Contact[]

  add-contact:
    description: Add a contact.
    hints: [additive]
    cli: contacts add {name} {email}
    input:
      name:
        type: string
        minLength: 1
      email:
        type: string
        format: email
      circle:
        type: Circle
        default: friends
    output: Contact
    examples:
      - input: { name: Front Desk, email: desk@example.com, circle: work }
        output: { circle: work }

  import-contacts:
    description: Add each line of a file, written as a name, a comma and an address. Known addresses are skipped.
    hints: [additive, idempotent, long-running]
    cli: contacts import {file}
    input:
      file:
        type: string
        path: read
    output:
      added: integer
      skipped: integer

  delete-contact:
    description: Delete a contact for good.
    hints: [destructive]
    cli: contacts delete {id}
    input:
      id: integer
    output: Contact

  reset-contacts:
    description: Delete every contact.
    hints: [destructive, hidden]
    cli: contacts reset
