groups:
  tickets: { description: Read and open tickets., scopes: [desk:read] }

schemas:
  Ticket:
    fields: { id: integer, tenant: string, title: string }

tools:
  my-tickets:
    description: List the newest tickets of the caller's company.
    group: tickets
    hints: [read-only]
    output: { tickets: "Ticket[]" }
    http:
      url: "{config.office}/tenants/{principal.claims.tenant}/tickets"
      auth: deskApi

  export-tickets:
    description: Give the newest tickets of the caller's company as JSON, to save with outputFile.
    group: work
    hints: [read-only]
    outputFile: true
    http:
      url: "{config.office}/tenants/{principal.claims.tenant}/tickets"
      auth: deskApi

  open-ticket:
    description: Open a ticket for the caller's company.
    group: tickets
    hints: [additive]
    scopes: [desk:write]
    input:
      title: { type: string, minLength: 1, description: What is wrong. }
    output: Ticket
    http:
      url: "{config.office}/tenants/{principal.claims.tenant}/tickets"
      auth: deskApi
      body: { title: "{title}" }

  count-tickets:
    description: Count all tickets of the caller's company. It may take minutes.
    group: tickets
    hints: [read-only, long-running]
    output: { tenant: string, count: integer }
