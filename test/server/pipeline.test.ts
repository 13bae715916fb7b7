import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { mockApi } from "../support/mock-api.js";
import { build, makeFolder, read, typeErrors } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";
import { useSampler } from "./sampler.js";

const sampler = useSampler();

test("the sampler and its generated code pass strict tsc", () => {
  expect(typeErrors(sampler.dir)).toBe("");
});

describe("arguments", () => {
  test("are repaired where one lossless reading is valid, and defaults are filled in", async () => {
    const wire = await connect(sampler.server);
    const cases = [
      [undefined, {}],
      [
        { page: "5", loud: "true" },
        { page: 5, loud: true },
      ],
      [{ aisle: null, memo: null, page: null }, { memo: null }],
      [
        { box: '{"w":2}', raw: '{"w":2}' },
        { box: { w: 2, h: 5 }, raw: '{"w":2}' },
      ],
      [{ sizes: '["1", 2]' }, { sizes: [1, 2] }],
      [
        { either: "5", page: "2" },
        { either: "5", page: 2 },
      ],
    ];
    for (const [sent, got] of cases) expect(await wire.data("echo", sent)).toEqual({ page: 1, ...got });
  });

  test("are refused with every bad field, what came and what is expected", async () => {
    const wire = await connect(sampler.server);
    const result = await wire.call("echo", { page: "9007199254740993", color: "gren", asile: "a", box: { h: 1.5 } });
    expect(result).toMatchObject({ isError: true });
    expect(textOf(result).split("\n").slice(1, -1).toSorted()).toEqual([
      '- asile: unknown field. Did you mean "aisle"?',
      "- box.h: got 1.5; expected an integer",
      "- box.w: missing; expected an integer",
      '- color: got "gren"; expected one of "red", "green". Did you mean "green"?',
      "- page: got 9007199254740993, which this tool would round; it takes integers up to 9007199254740991",
    ]);
  });

  test("of a recursive type are refused at the level that is wrong", async () => {
    const wire = await connect(sampler.server);
    const crate = [1, 2, 3, 4].reduce((inner) => ({ label: "ok", inner: [inner] }), { label: 5 });
    expect(textOf(await wire.call("echo", { crate }))).toContain(
      `- crate${".inner[0]".repeat(4)}.label: got 5; expected a string`,
    );
  });

  test("are not repaired with arguments: strict", async () => {
    const { server } = await build({
      "specs/a.yaml":
        "server: { arguments: strict }\ntools:\n  t: { description: d, hints: [read-only], input: { n: integer } }",
      "handlers/t.ts": "export default () => 'ran';",
    });
    expect(textOf(await (await connect(server)).call("t", { n: "5" }))).toContain('n: got "5"; expected an integer');
  });
});

describe("results", () => {
  test("lose their unlisted fields, and one that is no object goes under result", async () => {
    const wire = await connect(sampler.server);
    expect(await wire.call("give-row", { row: { count: 1, passwordHash: "x" } })).toEqual({
      content: [{ type: "text", text: '{"count":1}' }],
      structuredContent: { count: 1 },
    });
    expect(await wire.data("give-list")).toEqual({ result: ["a", "b"] });
  });

  test("that break the spec fail the call, and only the operator learns how", async () => {
    const wire = await connect(sampler.server);
    const result = await wire.call("give-row", { row: { count: "many" } });
    expect(errorCodeOf(result)).toBe("failed");
    expect(textOf(result)).not.toContain("many");
    await expect.poll(() => wire.server.logged("call.failed")[0]?.error).toContain('count: got "many"');
  });

  test("hold only the kinds of block that the client's revision knows", async () => {
    const kinds = async (revision) =>
      (await (await connect(sampler.server, { revision })).call("give-media")).content.map((block) => block.type);
    expect(await kinds("2025-06-18")).toEqual(["text", "audio", "resource_link"]);
    expect(await kinds("2024-11-05")).toEqual(["text", "resource", "text"]);
  });
});

describe("failures", () => {
  test("a ToolError's code and data go in the text and in _meta", async () => {
    const details = { code: "no-shelf", data: { tried: 3 } };
    expect(await (await connect(sampler.server)).call("fail", { how: "expected" })).toEqual({
      isError: true,
      content: [{ type: "text", text: `No such shelf.\n${JSON.stringify(details)}` }],
      _meta: { "toolwright/error": details },
    });
  });

  test("any other exception reaches the log alone, without secrets, under a reference", async () => {
    const logs = makeFolder();
    const env = { SAMPLER_KEY: "hunter2", MCP_LOG_FILE: path.join(logs, "log") };
    const wire = await connect(sampler.server, { env });
    const text = textOf(await wire.call("fail", { how: "surprise" }));
    await wire.server.close();
    const [record] = wire.server.logged("call.failed");
    expect(text).toContain(record.reference);
    expect(text).not.toContain("database");
    expect(record.error).toContain("The database refused [secret]");
    expect(read(logs, "log")).toContain(JSON.stringify(record));
    expect(wire.server.stderr + read(logs, "log")).not.toContain("hunter2");
  });

  test("an unhandled rejection is logged, and the server goes on", async () => {
    const wire = await connect(sampler.server);
    await wire.call("fail", { how: "later" });
    await expect.poll(() => wire.server.logged("handler.unhandled-rejection")).toHaveLength(1);
    expect(await wire.data("add", { a: 1, b: 1 })).toEqual({ sum: 2 });
  });

  test("a deadline ends the call and aborts its signal", async () => {
    const wire = await connect(sampler.server);
    await wire.call("wait", { ms: 0 });
    expect(errorCodeOf(await wire.call("wait", { ms: 600_000, seconds: 0.05 }))).toBe("timeout");
    await expect.poll(() => wire.server.stderr).toContain("cut short");
  });
});

test("services are made once, at the first call, and a group adds its own", async () => {
  const wire = await connect(sampler.server, { args: ["--groups", "extra"] });
  await wire.toolNames();
  expect(wire.server.stderr).toBe("");
  const results = await Promise.all([wire.call("extra-services"), wire.call("extra-services")]);
  expect(results.map(textOf)).toEqual(["17", "17"]);
  await wire.server.close();
  expect(wire.server.stderr.match(/services \w+/g)).toEqual(["services made", "services closed"]);
});

describe("a handler that passes things on", () => {
  const SPEC = `
config:
  password: { type: string, env: TEST_PASSWORD, secret: true }
  api: string
tools:
  spread: { description: Copies ctx., hints: [additive] }
  fetch: { description: Signs in., hints: [read-only], http: { url: "{config.api}", basicAuth: { user: desk, password: "{config.password}" } } }
  crash: { description: Throws., hints: [read-only], input: { text: string } }
`;
  const SPREAD = `
export default async (_input, ctx) => {
  const { signal, ...rest } = ctx;
  const copy = { ...ctx, extra: 1 };
  await copy.workspace.writeFile("made.txt", copy.principal.id);
  copy.session.set("seen", true);
  return { names: Object.keys(rest).toSorted(), isSame: signal === copy.signal, seen: ctx.session.get("seen") };
};`;
  let project;
  beforeAll(async () => {
    project = await build({
      "specs/tools.yaml": SPEC,
      "handlers/spread.ts": SPREAD,
      "handlers/crash.ts": "export default ({ text }) => { throw new Error(text); };",
    });
  });
  const start = (api, folder) =>
    connect(project.server, {
      args: ["--set", `api=${api}`, "--workspace", folder],
      env: { TEST_PASSWORD: "correct-horse" },
    });

  test("loses no member of ctx by spreading it", async () => {
    const folder = makeFolder();
    const result = await (await start("unused", folder)).call("spread");
    const names =
      "ask call changed config confirm databases groups log maxResult principal progress roots sample services session spawn startTask token workers workspace";
    expect(JSON.parse(textOf(result))).toEqual({ names: names.split(" "), isSame: true, seen: true });
    expect(read(folder, "made.txt")).toBe("anonymous");
  });

  test("cannot log a secret that came to be after the start", async () => {
    const wire = await start((await mockApi()).url, makeFolder());
    const encoded = btoa("desk:correct-horse");
    await wire.call("fetch");
    await wire.call("crash", { text: `Sent Basic ${encoded}` });
    await expect.poll(() => wire.server.stderr).toContain("Sent Basic [secret]");
    expect(wire.server.stderr).not.toContain(encoded);
  });
});
