server:
  name: contacts
  version: 1.0.0
  instructions: List the contacts before you add one, so that nobody is added twice.
  setup: ../address-book.ts

config:
  file:
    type: string
    default: contacts.json
    env: CONTACTS_FILE
    description: Where the contacts are kept.

schemas:
  Circle:
    enum: [family, friends, work]
  Contact:
    fields:
      id: integer
      name: string
      email: string
      circle: Circle
