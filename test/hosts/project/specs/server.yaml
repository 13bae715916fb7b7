server:
  name: probe
  instructions: |
    Tools that show what a host passes on.
    This is the second line.

config:
  key: { type: string, secret: true, env: PROBE_KEY }
  region?: { type: string, env: PROBE_REGION }
  token?: { type: string, secret: true, env: PROBE_TOKEN }

x-tool: &tool { hints: [read-only] }

tools:
  echo-input:
    <<: *tool
    description: Give the arguments back.
    handler: ../handlers.ts#echo
    input:
      count: { type: integer, minimum: 2, maximum: 77, default: 13, description: How many. }
      code?: { type: string, pattern: "^zq[0-9]+$", description: A code. }
      link?: { type: string, format: uri, description: An address. }
      memo?: { type: string | null, description: A note. }
  draw:
    <<: *tool
    description: Give a picture, its size and a warning.
    handler: ../handlers.ts#draw
    output: { width: integer }
  warn:
    <<: *tool
    description: Give data and a second text.
    handler: ../handlers.ts#warn
    output: { left: integer }
  list:
    <<: *tool
    description: Give a list, with no output schema.
    handler: ../handlers.ts#list
  fail:
    <<: *tool
    description: Fail.
    handler: ../handlers.ts#fail
  settings:
    <<: *tool
    description: Tell which settings came.
    handler: ../handlers.ts#settings
  lines:
    <<: *tool
    description: Give numbered lines.
    handler: ../handlers.ts#lines
    input:
      count: { type: integer, description: How many. }
  wait:
    description: Answer late.
    hints: [read-only, long-running]
    handler: ../handlers.ts#wait
    input:
      seconds: { type: number, description: How late. }
