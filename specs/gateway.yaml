# yaml-language-server: $schema=../spec.schema.json
groups:
  gateway:
    description: Use the tools, resources and prompts of other MCP servers, which are started only when they are needed.
    instructions: >-
      Other MCP servers are behind mcp__servers. Read a server's tools with mcp__tools before you use mcp__call.
    enabled: false
    enabledBy: gatewayConfig
    stateful: true
    setup: ../handlers/gateway/servers.ts

config:
  gatewayConfig?:
    type: string
    description: A host's file of MCP servers.
    flag: gateway-config
    env: MCP_GATEWAY_CONFIG

schemas:
  GatewayServerName:
    type: string
    description: A name from mcp__servers.

# The names have two underscores because one model API refuses any tool that starts with mcp_ and a letter.
tools:
  mcp__servers:
    group: gateway
    description: List the configured MCP servers. This starts none of them.
    hints: [read-only]
    handler: ../handlers/gateway/handlers.ts#servers
    output:
      servers:
        items:
          fields:
            name: string
            transport:
              enum: [stdio, http]
            connected: boolean
            tools?:
              type: integer
              description: How many tools it has, once it is connected.
            command?: string
            url?: string
    examples:
      - description: With no --gateway-config.
        output: { servers: [] }

  mcp__tools:
    group: gateway
    description: List a server's tools with their schemas. It is connected if need be.
    hints: [read-only, open-world]
    handler: ../handlers/gateway/handlers.ts#tools
    input:
      server: GatewayServerName
    output:
      server: string
      instructions?:
        type: string
        description: The server's own advice on using it.
      offers?:
        description: What it has beside tools.
        items:
          enum: [resources, prompts, completions]
      tools:
        items:
          fields:
            name: string
            title?: string
            description: string
            input_schema: object
            output_schema?: object
            annotations?: object

  mcp__call:
    group: gateway
    description: Call a tool of another server, which is connected if need be. A call that fails returns the tool's schema.
    # The limit is each server's own, from the config.
    hints: [destructive, open-world, long-running]
    handler: ../handlers/gateway/handlers.ts#call
    input:
      server: GatewayServerName
      tool:
        type: string
        description: A name from mcp__tools.
      args:
        type: object
        default: {}
        description: The tool's arguments.
    output:
      server: string
      tool: string
      content: object[]
      structured_content?: object
      is_error: boolean
      input_schema?:
        type: object
        description: After a failure.
    examples:
      - description: Only a configured server can be called.
        input: { server: unheard-of, tool: search }
        error: unknown-server

  mcp__connect:
    group: gateway
    description: Connect to a server now. Doing so again changes nothing.
    hints: [read-only, open-world]
    handler: ../handlers/gateway/handlers.ts#connect
    input:
      server: GatewayServerName
    output:
      server: string
      connected: boolean
      tools: integer

  mcp__disconnect:
    group: gateway
    description: Disconnect from a server, and stop it with all that it started. The next call connects again.
    hints: [read-only]
    handler: ../handlers/gateway/handlers.ts#disconnect
    input:
      server: GatewayServerName
    output:
      server: string
      result:
        enum: [stopped, unknown]
        description: unknown means that it was not connected.

  mcp__resources:
    group: gateway
    description: List a server's resources and URI templates.
    hints: [read-only, open-world]
    handler: ../handlers/gateway/lookups.ts#resources
    input:
      server: GatewayServerName
    output:
      server: string
      resources: object[]
      templates: object[]

  mcp__read_resource:
    group: gateway
    description: Read a resource of another server.
    hints: [read-only, open-world, long-running]
    handler: ../handlers/gateway/lookups.ts#readResource
    input:
      server: GatewayServerName
      uri:
        type: string
        description: From mcp__resources or a link in a result, or a template filled in.
    output:
      server: string
      contents: object[]

  mcp__prompts:
    group: gateway
    description: List a server's prompts with their arguments.
    hints: [read-only, open-world]
    handler: ../handlers/gateway/lookups.ts#prompts
    input:
      server: GatewayServerName
    output:
      server: string
      prompts: object[]

  mcp__get_prompt:
    group: gateway
    description: Get the messages of another server's prompt.
    hints: [read-only, open-world, long-running]
    handler: ../handlers/gateway/lookups.ts#getPrompt
    input:
      server: GatewayServerName
      prompt:
        type: string
        description: A name from mcp__prompts.
      args:
        type: object
        default: {}
        description: The prompt's arguments.
    output:
      server: string
      prompt: string
      description?: string
      messages: object[]

  mcp__complete:
    group: gateway
    description: Ask a server for the values of a prompt's argument or a URI template's variable.
    hints: [read-only, open-world, long-running]
    handler: ../handlers/gateway/lookups.ts#complete
    input:
      server: GatewayServerName
      prompt?:
        type: string
        description: A name from mcp__prompts.
      template?:
        type: string
        description: Or a uriTemplate from mcp__resources.
      argument:
        type: string
        description: The name of the argument or variable.
      value:
        type: string
        default: ""
        description: How the value starts.
      args:
        type: object
        default: {}
        description: The other arguments, as far as they are known.
    output:
      values: string[]
      total?: integer
      has_more?: boolean

resources:
  gateway-connections:
    group: gateway
    uri: gateway://connections
    description: This session's live connections, each with its name, transport and number of tools.
    mimeType: application/json
    handler: ../handlers/gateway/handlers.ts#connections
