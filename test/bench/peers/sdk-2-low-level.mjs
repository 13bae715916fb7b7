// The SDK at its quickest: no Zod for the tools, their validators compiled ahead, and the whole bundled.
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import catalog from "../project/generated/catalog.json" with { type: "json" };
import { validators } from "./validators.mjs";
import { add, answer, isHttp, listenOnLoopback, order } from "./common.mjs";

const tools = catalog.tools.map(({ name, description, inputSchema, outputSchema }) => ({
  name,
  description,
  inputSchema,
  outputSchema,
}));
const checks = {};

function makeServer() {
  const server = new Server({ name: "bench", version: "0" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", async ({ params: { name, arguments: input } }) => {
    checks[name] ??= (await validators[name]()).default;
    const data = checks[name].input(input) && { add, order }[name](input);
    if (!checks[name].output(data)) throw new Error("Invalid.");
    return answer(data);
  });
  return server;
}

if (isHttp)
  void import("@modelcontextprotocol/node").then(({ toNodeHandler }) =>
    listenOnLoopback(toNodeHandler(createMcpHandler(makeServer))),
  );
else void import("@modelcontextprotocol/server/stdio").then(({ serveStdio }) => serveStdio(makeServer));
