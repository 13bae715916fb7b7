tools:
  find-orders:
    description: Find a customer's orders, newest first. For the items of one order, use read-order.
    hints: [read-only]
    input:
      customer:
        type: string
        format: email
        description: The customer's email address.
      status?:
        enum: [open, shipped, cancelled]
        description: Keep only these. The default is all.
      cursor?:
        type: string
        description: The next value of an earlier result.
    lint:
      # This server's hosts do not use Gemini.
      string-format: off
    output:
      orders:
        items:
          fields:
            id: string
            summary: string
      next?:
        type: string
        description: Present if there are more. Pass it as cursor.
    examples:
      - description: An unknown address is an error, so that it is not taken for a customer with no orders.
        input: { customer: nobody@example.com }
        error: unknown-customer
