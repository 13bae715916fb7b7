import readline from "node:readline";

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: params.a + params.b }));
}
