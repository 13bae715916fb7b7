import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { register } from "../generated/sdk.js";

const INFO = { name: "mine", version: "1" };

async function clientOf(server: McpServer): Promise<Client> {
  const client = new Client(INFO);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  return client;
}

test("register adds the tools beside a server's own, and addTo shares their services", async () => {
  const [first, second] = [new McpServer(INFO), new McpServer(INFO)];
  first.registerTool("own", {}, () => ({ content: [] }));
  const registration = register(first, { deny: ["destructive"], config: { owner: "sdk" } });
  registration.addTo(second);
  const [one, two] = [await clientOf(first), await clientOf(second)];

  const { tools } = await one.listTools();
  assert.deepEqual(
    ["own", "add-note", "wipe-notes"].map((name) => tools.some((tool) => tool.name === name)),
    [true, true, false],
  );
  assert.deepEqual(tools.find(({ name }) => name === "add-note")?.inputSchema.required, ["title"]);
  const note = { id: 1, title: "Milk", color: "red" };
  assert.deepEqual((await one.callTool({ name: "add-note", arguments: { title: "Milk" } })).structuredContent, note);
  assert.deepEqual((await two.callTool({ name: "list-notes" })).structuredContent, { result: [note] });
  assert.equal((await two.callTool({ name: "add-note", arguments: {} })).isError, true);
  await one.callTool({ name: "fill-basket" });
  assert.deepEqual((await one.callTool({ name: "fill-basket" })).structuredContent, { items: 2 });
  assert.deepEqual((await two.callTool({ name: "fill-basket" })).structuredContent, { items: 1 });

  await Promise.all([one.close(), two.close(), registration.close()]);
  assert.equal(process.env.DESK_CLOSED, "sdk");
});
