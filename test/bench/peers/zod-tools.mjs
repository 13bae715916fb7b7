// The tools of ../project, for the servers that take Zod.
import { z } from "zod";
import { add, answer, order } from "./common.mjs";

export const TOOLS = [
  {
    name: "add",
    config: {
      description: "Add two numbers.",
      inputSchema: z.strictObject({ a: z.number(), b: z.number() }),
      outputSchema: z.object({ sum: z.number() }),
    },
    run: (input) => answer(add(input)),
  },
  {
    name: "order",
    config: {
      description: "Price an order.",
      inputSchema: z.strictObject({
        id: z.int(),
        priority: z.enum(["low", "high"]),
        gift: z.boolean(),
        customer: z.strictObject({
          name: z.string().min(1),
          address: z.strictObject({ city: z.string(), postcode: z.string() }),
        }),
        lines: z.array(z.strictObject({ sku: z.string(), quantity: z.int().min(1), price: z.number() })),
      }),
      outputSchema: z.object({ id: z.int(), total: z.number() }),
    },
    run: (input) => answer(order(input)),
  },
];

export function withTools(server) {
  for (const { name, config, run } of TOOLS) server.registerTool(name, config, run);
  return server;
}
