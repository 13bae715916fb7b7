tools:
  recount:
    description: Count every bin again.
    hints: [additive, idempotent, long-running]
    scopes: [stock:read, stock:write]
