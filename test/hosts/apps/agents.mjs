// The least that a program on the OpenAI Agents SDK does. Its arguments are the server's command.
import { Agent, MCPServerStdio, run, setTracingDisabled } from "@openai/agents";

setTracingDisabled(true);
const [command, ...args] = process.argv.slice(2);
const server = new MCPServerStdio({ command, args, env: process.env });
await server.connect();
try {
  await run(new Agent({ name: "Tester", model: "gpt-5.5", mcpServers: [server] }), "Go.", { maxTurns: 100 });
} finally {
  await server.close();
}
