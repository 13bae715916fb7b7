// The least that a program on the Vercel AI SDK does. Its arguments are the server's command.
import { createMCPClient } from "@ai-sdk/mcp";
import { Experimental_StdioMCPTransport as Stdio } from "@ai-sdk/mcp/mcp-stdio";
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs } from "ai";

const [command, ...args] = process.argv.slice(2);
const client = await createMCPClient({ transport: new Stdio({ command, args, env: process.env }) });
await generateText({
  model: openai("gpt-5.5"),
  tools: await client.tools(),
  stopWhen: stepCountIs(100),
  prompt: "Go.",
});
await client.close();
