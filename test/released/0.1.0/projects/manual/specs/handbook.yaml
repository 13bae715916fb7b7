upstreams:
  disk:
    command: [npx, --yes, "@modelcontextprotocol/server-filesystem", /srv/handbook]
tools:
  read-page:
    description: Read the start of a page of the handbook.
    hints: [read-only]
    upstream: disk/read_text_file
    input:
      page:
        type: string
        pattern: ^[a-z-]+$
    with:
      path: /srv/handbook/{page}.md
      head: 200
