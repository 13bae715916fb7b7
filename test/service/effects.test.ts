// A write that happened is never reported as a plain failure, and one that did not is never reported as done.
import { beforeAll, expect, test } from "vitest";
import { mockApi, sendJson } from "../support/mock-api.js";
import { build } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";

const FILES = {
  "specs/all.yaml": `
server: { middleware: [../around.ts] }
config:
  api: { type: string, env: API, default: none }
x-give: &give
  description: Give.
  input: { what: string }
  output: { id: integer, at?: { type: string, format: date-time }, big?: string }
  handler: ../give.ts
tools:
  write: { <<: *give, hints: [additive] }
  read: { <<: *give, hints: [read-only] }
  apart: { <<: *give, hints: [additive], isolate: true }
  untyped: { description: Give., hints: [additive], input: { what: string }, handler: ../give.ts, isolate: true }
  post: { description: Post., hints: [additive], http: { method: POST, url: "{config.api}", pick: /id, maxBytes: 50 } }
  get: { description: Get., hints: [read-only], http: { url: "{config.api}", pick: /id } }
  print: { description: Print., hints: [additive], command: { run: [${JSON.stringify(process.execPath)}, --version], parse: json } }
`,
  "give.ts": `const cycle = {};
    cycle.self = cycle;
    const values = { text: { id: "7" }, rich: { id: 7n, at: new Date(0), big: 2n ** 64n }, none: { id: null }, half: { id: "7.5" }, cycle };
    export default ({ what }) => values[what] ?? { id: 1 };`,
  "around.ts": `export default async ({ input }, next) => {
    if (input.what === "instead") return { id: "none" };
    const returned = await next();
    if (input.what === "after") throw new Error("Too late.");
    return returned;
  };`,
};
let project;
beforeAll(async () => void (project = await build(FILES)));

const LOST = ["result-lost", expect.stringContaining("took effect, so do not repeat it")];
const endingOf = (result) => [errorCodeOf(result), textOf(result)];

test.for(["write", "apart"])("the output of %s is repaired without loss, or said to be lost", async (name) => {
  const wire = await connect(project.server);
  expect(await wire.data(name, { what: "text" })).toEqual({ id: 7 });
  expect(await wire.data(name, { what: "rich" })).toEqual({
    id: 7,
    at: "1970-01-01T00:00:00.000Z",
    big: "18446744073709551616",
  });
  for (const what of ["none", "half"]) expect(endingOf(await wire.call(name, { what }))).toEqual(LOST);
});

test("a value that is no JSON is lost, and a bigint is not, also from another process", async () => {
  const wire = await connect(project.server);
  expect(JSON.parse(textOf(await wire.call("untyped", { what: "rich" }))).big).toBe("18446744073709551616");
  expect(endingOf(await wire.call("untyped", { what: "cycle" }))).toEqual(LOST);
});

test("only a handler that has run is said to have taken effect", async () => {
  const wire = await connect(project.server);
  for (const [name, what] of [
    ["read", "none"],
    ["write", "instead"],
    ["read", "after"],
  ])
    expect(endingOf(await wire.call(name, { what }))).toEqual([
      "failed",
      expect.stringMatching(/failed\. The server's log/),
    ]);
  expect(textOf(await wire.call("write", { what: "after" }))).toContain("Its handler had finished");
});

test("so is a request or a program that succeeded, and whose answer is of no use", async () => {
  const api = await mockApi();
  const wire = await connect(project.server, { env: { API: api.url, no_proxy: "*" } });
  expect(endingOf(await wire.call("post"))).toEqual(["bad-reply", LOST[1]]);
  expect(endingOf(await wire.call("get"))).toEqual(["bad-reply", expect.stringMatching(/^The reply to/)]);
  expect(endingOf(await wire.call("print"))).toEqual(["bad-reply", LOST[1]]);
  api.answer = (_request, response) => sendJson(response, { id: "long".repeat(50) });
  expect(textOf(await wire.call("post"))).toMatch(/took effect.*larger than 50 bytes\.\n/);
  api.answer = (_request, response) => sendJson(response, {}, 500);
  expect(errorCodeOf(await wire.call("post"))).toBe("http-failed");
});
