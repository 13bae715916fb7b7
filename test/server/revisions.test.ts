// What one revision asks of a server, and another does not.
import { beforeAll, expect, test } from "vitest";
import { build } from "../support/project.js";
import { connect, errorCodeOf, HANDSHAKE, STATELESS, textOf } from "../support/wire.js";

let project;
beforeAll(async () => {
  project = await build({
    "specs/a.yaml": "tools: { choose: { description: Ask., hints: [read-only] } }",
    "handlers/choose.ts": `export default async (_input, ctx) =>
      (await ctx.ask("Which?", { colours: { type: "array", items: { type: "string", enum: ["red", "blue"] } } })).colours.join();`,
  });
});

test("a form with a multi-select field goes only to a client that has one", async () => {
  const answer = () => ({ action: "accept", content: { colours: ["red", "blue"] } });
  const open = (revision) => connect(project.server, { revision, capabilities: { elicitation: {} }, answer });
  const old = await open("2025-06-18");
  expect([errorCodeOf(await old.call("choose")), old.asked]).toEqual(["cannot-ask", []]);
  expect(textOf(await (await open(HANDSHAKE)).call("choose"))).toBe("red,blue");
});

test.for(["stdio", "http"])("on %s, a listener is told when the server ends its stream", async (transport) => {
  const wire = await connect(project.server, { transport, revision: STATELESS });
  const listening = wire.send("subscriptions/listen", { notifications: {} });
  await expect.poll(() => wire.notifications("subscriptions/acknowledged")).toHaveLength(1);
  wire.server.child.kill("SIGTERM");
  expect((await listening).result.resultType).toBe("complete");
  await expect.poll(() => wire.notifications("cancelled")).toMatchObject([{ requestId: listening.id }]);
});
