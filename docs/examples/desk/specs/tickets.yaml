groups:
  tickets: { description: Read and open tickets., scopes: [desk:read] }

tools:
  my-tickets:
    description: List the newest tickets of the caller's company.
    group: tickets
    hints: [read-only]
    sql: &newest
      query:
        - &asTenant select set_config('app.tenant', {principal.claims.tenant}, true)
        - select id, tenant, title from tickets order by id desc
      maxRows: 5
    examples:
      - description: Another company's tickets are not there.
        as: &north { id: ada, scopes: [desk:write], claims: { tenant: north } }
        before: [{ tool: open-ticket, input: { title: Leak } }]
        output: { rows: [{ tenant: north, title: Leak }] }

  export-tickets:
    description: Give the newest tickets of the caller's company as JSON, to save with outputFile.
    group: work
    hints: [read-only]
    outputFile: true
    sql: *newest

  open-ticket:
    description: Open a ticket for the caller's company.
    group: tickets
    hints: [additive]
    scopes: [desk:write]
    input:
      title: { type: string, minLength: 1, description: What is wrong. }
    sql:
      query:
        - *asTenant
        - insert into tickets (title) values ({title}) returning id, tenant, title
      returns: row
    examples:
      - description: The middleware trims the title, and the database knows the company.
        as: *north
        input: { title: " Leak " }
        output: { tenant: north, title: Leak }

  count-tickets:
    description: Count all tickets of the caller's company. It may take minutes.
    group: tickets
    hints: [read-only, long-running]
    output: { tenant: string, count: integer }
    examples:
      - as: { id: bo, scopes: [desk:read], claims: { tenant: west } }
        output: { count: 1 }

  my-plan:
    description: Ask the billing service, as the caller, how many seats the company has.
    group: tickets
    hints: [read-only]
    output: { tenant: string, seats: integer }
    http:
      url: "{config.office}/tenants/{principal.claims.tenant}/plan"
      auth: deskApi
