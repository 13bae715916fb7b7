resources:
  contact:
    uri: contacts://{id}
    description: One contact.
    input:
      id: integer
    handler: ../handlers/read-contact.ts

  dashboard:
    uri: ui://contacts/dashboard
    description: The contacts, with a filter for each circle.
    file: ../dashboard.html
    app:
      border: true

prompts:
  write-to:
    description: Draft a message to a contact.
    input:
      name: string
      tone:
        enum: [warm, formal]
        default: warm
    template: Find {{name}} with list-contacts, and draft a {{tone}} message to them.
