config:
  base: string
  token: { type: string, secret: true, env: MCP_TOKEN }
  key: { type: string, secret: true, env: KEY }
x-tool: &tool
  description: A tool.
  hints: [read-only]
  input: { name: string, size?: integer, tags: "string[]", ids: "integer[]" }
tools:
  elements:
    <<: *tool
    command: ["{name}", "{nmae}", "{base}", "{config.key}", {name}, ["{tags}", "{ids}"], { if: name }, { if: nope, then: x }]
  options:
    <<: *tool
    output: { id: integer }
    command: { run: [ls], cwd: "sub/{name}", shell: true }
  both: { <<: *tool, command: [ls], handler: a.ts }
  host: { <<: *tool, http: { url: "https://{name}.example.com/" } }
  no-slash: { <<: *tool, http: { url: "{config.base}{+name}" } }
  no-scheme: { <<: *tool, http: { url: "{name}" } }
  optional: { <<: *tool, http: { url: "{config.base}/{size}" } }
  request:
    <<: *tool
    http:
      method: DELETE
      url: "{config.base}/{name}"
      path: { tags: { style: label } }
      query:
        a: { style: json }
      headers:
        Host: "{name}"
        X Y: z
        X-Deep: { value: "{tags}", style: deepObject }
      body: { size: {size} }
      file: "{name}"
      pick: items
  no-script: { <<: *tool, command: [./gone.sh] }
  unused: { <<: *tool, command: [ls, "{name}", "{tags}", "{ids}"] }
  renamed: { description: A tool., hints: [read-only], aliases: [old] }
