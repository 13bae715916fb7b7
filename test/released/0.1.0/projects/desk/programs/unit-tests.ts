import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { ToolError } from "toolwright/runtime";
import { type ContextOverrides, createContext } from "toolwright/testing";
import type { Config, Services } from "../generated/types.js";
import { copy, fill, survey, whoami } from "../handlers/context.js";
import { addNote, recount } from "../handlers/notes.js";

test("services and config are checked against the generated types", async () => {
  const changed: string[] = [];
  const overrides: ContextOverrides<Config, Services> = {
    config: { owner: "me" },
    services: { notes: [], close: () => undefined },
    changed: (uri) => changed.push(uri),
  };
  const ctx = createContext<Config, Services>(overrides);
  assert.deepEqual(await addNote({ title: "Milk", color: "red" }, ctx), { id: 1, title: "Milk", color: "red" });
  assert.throws(() => addNote({ title: "Milk", color: "red" }, ctx), ToolError);
  assert.deepEqual([changed, whoami({}, ctx).owner], [["desk://notes/1"], "me"]);
  // @ts-expect-error
  createContext<Config, Services>({ config: { owner: 1 } });
});

test("a bare context has a caller, a session, a signal and feedback", async () => {
  const ctx = createContext<never, never, "adder">();
  assert.deepEqual(await recount({ shelf: "a", ms: 0 }, ctx), { shelf: "a", by: "anonymous" });
  assert.deepEqual([fill({}, ctx), fill({}, ctx)], [{ items: 1 }, { items: 2 }]);
  await assert.rejects(async () => survey({}, ctx), /ask/);
});

test("questions are answered by overrides, and false is a refusal", async () => {
  const answers = {
    ask: () => ({ name: "Ada" }),
    sample: async () => ({ text: "rhyme", content: [], model: "m", stopReason: undefined }),
    roots: async () => [{ uri: "file:///a" }],
  };
  assert.equal(await survey({}, createContext({ ...answers, confirm: () => true })), "ADA  rhyme m 1");
  await assert.rejects(async () => survey({}, createContext({ ...answers, confirm: () => false })), {
    code: "declined",
  });
});

test("root gives a real, guarded workspace", async () => {
  const root = fs.mkdtempSync("workspace-");
  fs.writeFileSync(`${root}/a`, "text");
  assert.deepEqual(await copy({ from: "a", to: "b" }, createContext({ root })), {
    path: "b",
    size: 11,
    names: ["a", "b"],
  });
  await assert.rejects(async () => copy({ from: "a", to: "../b" }, createContext({ root })), {
    code: "outside-workspace",
  });
});
