groups:
  work: { description: Draft tickets and save exports., stateful: true, scopes: [desk:write] }

tools:
  start-draft:
    description: Start the draft of a ticket. It lasts as long as the session.
    group: work
    hints: [additive]
    opensSession: true
    input:
      title: { type: string, minLength: 1, description: What is wrong. }
    output: { title: string }
    handler: ../handlers/drafts.ts#startDraft
    examples:
      - description: Spaces around a title are dropped.
        as: &north { id: ada, scopes: [desk:write], claims: { tenant: north } }
        input: { title: " Leak " }
        output: { title: Leak }
      - description: A caller of no company is refused.
        as: { id: guest, scopes: [desk:write] }
        input: { title: Leak }
        error: no-tenant

  finish-draft:
    description: Ask the person when the draft is due, and give the ticket's text.
    group: work
    hints: [additive]
    output: { text: string }
    handler: ../handlers/drafts.ts#finishDraft
    examples:
      - as: *north
        before: [{ tool: start-draft, input: { title: Leak } }]
        answers: [{ days: 7 }, true]
        output: { text: "north: Leak, due in 7 days" }
