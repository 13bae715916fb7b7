resources:
  motto:
    uri: notes://motto
    text: Measure twice.
  note:
    uri: notes://notes/{id}
    input:
      id: integer
    handler: ../handlers/note.ts
prompts:
  review:
    description: Review a note.
    input:
      title: string
      tone?:
        enum: [gentle, blunt]
    template: Review "{{title}}".{{#if tone}} Be {{tone}}.{{/if}}
