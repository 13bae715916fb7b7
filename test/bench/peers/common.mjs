// The work of ../project's tools, which every peer does too.
export const isHttp = process.argv.includes("--http");

export const answer = (data) => ({ content: [{ type: "text", text: JSON.stringify(data) }], structuredContent: data });
export const add = ({ a, b }) => ({ sum: a + b });
export const order = ({ id, lines }) => ({
  id,
  total: lines.reduce((sum, line) => sum + line.quantity * line.price, 0),
});

export function listenOnLoopback(handler) {
  return import("node:http").then(({ createServer }) => {
    const server = createServer(handler);
    server.listen(0, "127.0.0.1", () => console.error(`listening on http://127.0.0.1:${server.address().port}/mcp`));
  });
}

export async function listenWithFetch(handler) {
  return listenOnLoopback((await import("@hono/node-server")).getRequestListener(handler));
}
