server:
  name: desk
  version: 1.0.0
  instructions: A help desk. Each caller works on the tickets of its own company.
  setup: ../setup.ts
  authenticate: ../auth.ts
  middleware: [../tenant.ts]
  audit: ../audit.ts
  impliedScopes:
    desk:write: [desk:read]

config:
  office:
    type: string
    default: http://127.0.0.1:4000
    env: DESK_OFFICE
    description: Where the company's issuer and ticket API are.
  clientSecret:
    { type: string, env: DESK_CLIENT_SECRET, secret: true, description: This server's secret at the issuer. }

credentials:
  deskApi:
    grant: token-exchange
    tokenUrl: "{config.office}/token"
    clientId: desk-mcp
    clientSecret: "{config.clientSecret}"
    audience: https://tickets.example.com
    scopes: [tickets]
