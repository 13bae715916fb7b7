// The tools of ../project, for the servers that take Zod.
import { z } from "zod";

const answer = (data) => ({ content: [{ type: "text", text: JSON.stringify(data) }], structuredContent: data });

export const TOOLS = [
  {
    name: "add",
    config: {
      description: "Add two numbers.",
      inputSchema: z.strictObject({ a: z.number(), b: z.number() }),
      outputSchema: z.object({ sum: z.number() }),
    },
    run: ({ a, b }) => answer({ sum: a + b }),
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
    run: ({ id, lines }) => answer({ id, total: lines.reduce((sum, line) => sum + line.quantity * line.price, 0) }),
  },
];

export function withTools(server) {
  for (const { name, config, run } of TOOLS) server.registerTool(name, config, run);
  return server;
}

export async function listenOnLoopback(handler) {
  const server = (await import("node:http")).createServer(handler);
  server.listen(0, "127.0.0.1", () => console.error(`listening on http://127.0.0.1:${server.address().port}/mcp`));
}
