server:
  name: bench

tools:
  add:
    description: Add two numbers.
    hints: [read-only]
    input:
      a: number
      b: number
    output:
      sum: number

  order:
    description: Price an order.
    hints: [read-only]
    input:
      id: integer
      priority:
        enum: [low, high]
      gift: boolean
      customer:
        fields:
          name:
            type: string
            minLength: 1
          address:
            fields:
              city: string
              postcode: string
      lines:
        items:
          fields:
            sku: string
            quantity:
              type: integer
              minimum: 1
            price: number
    output:
      id: integer
      total: number
