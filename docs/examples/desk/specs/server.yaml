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
    description: Where the company's issuer and billing API are.
  clientSecret:
    { type: string, env: DESK_CLIENT_SECRET, secret: true, description: This server's secret at the issuer. }
  databaseUrl:
    type: string
    env: DESK_DATABASE_URL
    secret: true
    description: PostgreSQL, as a role that is no superuser, since one would see through row-level security.

databases:
  desk: { engine: postgres, url: "{config.databaseUrl}", schema: ../migrations }

credentials:
  deskApi:
    grant: token-exchange
    tokenUrl: "{config.office}/token"
    clientId: desk-mcp
    clientSecret: "{config.clientSecret}"
    audience: https://billing.example.com
    scopes: [plans]
