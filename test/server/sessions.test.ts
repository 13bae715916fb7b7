import { expect, test } from "vitest";
import { connect, dial, errorCodeOf, STATELESS, textOf } from "../support/wire.js";
import { useSampler } from "./sampler.js";

const sampler = useSampler();
const open = (args) => connect(sampler.server, { revision: STATELESS, transport: "tcp", args });

test("two agents get sessions of their own, apart from the default one, on any connection", async () => {
  const wire = await open();
  const [first, second] = [await wire.data("start-counting"), await wire.data("start-counting")];
  expect(first.session).not.toBe(second.session);
  expect(await wire.data("start-counting", { session: first.session })).toEqual({ count: 2 });
  expect(await wire.data("count")).toEqual({ count: 1 });
  const other = await dial(wire.server.url, { revision: STATELESS });
  expect(await other.data("count", { session: first.session })).toEqual({ count: 3 });
  expect(await other.data("count")).toEqual({ count: 2 });
});

test("only the tools of a stateful group publish a session argument", async () => {
  const { tools } = await (await open()).request("tools/list");
  const withSession = (key) => tools.filter((tool) => tool[key]?.properties?.session).map((tool) => tool.name);
  expect(withSession("inputSchema")).toEqual(["count", "start-counting"]);
  expect(withSession("outputSchema")).toEqual(["start-counting"]);
});

test("--require-session refuses the default session", async () => {
  const wire = await open(["--require-session"]);
  expect(textOf(await wire.call("count"))).toContain("Call start-counting");
  expect(await wire.data("count", { session: (await wire.data("start-counting")).session })).toEqual({ count: 2 });
});

test("an idle session expires, all its clean-ups run, and its handle says how to get another", async () => {
  const wire = await open(["--session-idle", "1"]);
  const { session } = await wire.data("start-counting");
  await expect.poll(() => wire.server.stderr).toContain("session cleaned up");
  expect(wire.server.logged("session.cleanup-failed")).toHaveLength(1);
  const result = await wire.call("count", { session });
  expect(errorCodeOf(result)).toBe("no-session");
  expect(textOf(result)).toContain("Call start-counting");
});

test("the number of sessions is capped, and none that holds state is dropped", async () => {
  const wire = await connect(sampler.server, { revision: STATELESS, transport: "http", args: ["--max-sessions", "2"] });
  const { session } = await wire.data("start-counting");
  await wire.data("start-counting");
  await expect(wire.call("start-counting")).rejects.toThrow("--max-sessions");
  expect(await wire.data("count", { session })).toEqual({ count: 2 });
});

test("on stdio, a call with no handle goes to the session that was opened last", async () => {
  const wire = await connect(sampler.server, { revision: STATELESS });
  const [first, second] = [await wire.data("start-counting"), await wire.data("start-counting")];
  expect(await wire.data("count", { session: first.session })).toEqual({ count: 2 });
  expect(await wire.data("count", { session: second.session })).toEqual({ count: 2 });
  expect(await wire.data("count")).toEqual({ count: 3 });
  expect(await wire.data("start-counting")).toMatchObject({ count: 1 });
  expect(await wire.data("count")).toEqual({ count: 2 });
  expect(await wire.data("count", { session: second.session })).toEqual({ count: 4 });
});

test("on stdio, a client that works with no handle keeps its state when it opens a session", async () => {
  const wire = await connect(sampler.server, { revision: STATELESS });
  await wire.data("count");
  const { session, count } = await wire.data("start-counting");
  expect(count).toBe(2);
  expect(await wire.data("start-counting")).toEqual({ session, count: 3 });
  expect(await wire.data("count", { session })).toEqual({ count: 4 });
});
