import readline from "node:readline";

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (method === "crash") process.exit(3);
  process.stdout.write(`${JSON.stringify({ id, result: JSON.stringify(process.argv.slice(2)) })}\r\n`);
}
