config:
  baseUrl:
    type: string
    default: https://stock.example.com/v1
  token:
    type: string
    secret: true
    env: STOCK_TOKEN
tools:
  fill_bin:
    description: Set how many items a bin holds, and list them.
    hints: [destructive, idempotent, open-world]
    input:
      code: string
      size?: string[]
      qty: integer
    http:
      method: PUT
      url: "{config.baseUrl}/bins/{code}"
      query:
        size: { value: "{size}", explode: false }
      headers:
        Authorization: Bearer {config.token}
      body:
        qty: "{qty}"
      pick: /items
