// What lets one spec suit several systems, programs and replies.
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { check } from "../../generator/compile.js";
import { build, makeFolder, typeErrors } from "../support/project.js";
import { forThisTest } from "../support/server.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";

const HERE = { darwin: "macos", win32: "windows" }[process.platform] ?? "linux";
const ELSEWHERE = HERE === "macos" ? "linux" : "macos";
const specOf = (tools) => ({
  "specs/a.yaml": JSON.stringify({
    config: { base: { type: "string", default: "" } },
    tools: Object.fromEntries(
      Object.entries(tools).map(([name, tool]) => [name, { description: "A tool.", hints: ["additive"], ...tool }]),
    ),
  }),
});
const say = (...words) => ["node", "-p", "process.argv.slice(1).join(' ')", ...words];
const failureOf = (result) => `${errorCodeOf(result)}: ${textOf(result)}`;

test("a command is chosen by system and by value, and read by a pattern", async () => {
  const { server } = await build(
    specOf({
      own: { command: { platforms: { [HERE]: say("own"), other: say("other") } } },
      other: { command: { platforms: { [ELSEWHERE]: say("theirs"), other: { run: say("other") } } } },
      none: { command: { platforms: { [ELSEWHERE]: say("theirs") } } },
      choice: {
        input: { "way?": { enum: ["up", "down"] }, "on?": "boolean" },
        command: say(
          JSON.parse('{ "if": "way", "is": "up", "then": "4", "else": "5" }'),
          JSON.parse('{ "if": "on", "is": false, "then": "off" }'),
        ),
      },
      size: {
        input: { line: "string" },
        output: { id: "string", width: "integer", "unit?": "string" },
        command: { run: say("{line}"), match: String.raw`^(?<id>\d+): (?<width>\S+)( (?<unit>\w+))?$` },
      },
    }),
  );
  const wire = await connect(server);
  const said = async (tool, input) => textOf(await wire.call(tool, input)).trim();
  expect([await said("own"), await said("other")]).toEqual(["own", "other"]);
  expect(failureOf(await wire.call("none"))).toMatch(
    new RegExp(`^unsupported: .* on ${HERE}. It runs on: ${ELSEWHERE}`),
  );
  expect(await said("choice", { way: "up", on: false })).toBe("4 off");
  expect([await said("choice", { way: "down", on: true }), await said("choice")]).toEqual(["5", "5"]);
  expect(await wire.data("size", { line: "title\n007: 640" })).toEqual({ id: "007", width: 640 });
  expect((await wire.call("size", { line: "007: wide" })).isError).toBe(true);
  expect(failureOf(await wire.call("size", { line: "nothing" }))).toMatch(/^bad-reply: .*does not match.*nothing/s);
});

test("each mistake in them is one diagnostic", async () => {
  const cases = [
    [{ command: { platforms: { mac: ["a"], linux: ["a"] } } }, /The keys are: linux, macos/],
    [{ command: { platforms: { linux: ["a"] }, parse: "json" } }, /has no "parse"/],
    [{ command: { platforms: { linux: { platforms: { linux: ["a"] } } } } }, /one system/],
    [{ command: { platforms: { windows: ["a", "{gone}"] } } }, /"gone" is not an argument/],
    [{ command: { platforms: { linux: { parse: "json" } } } }, /needs the key "run"/],
    [{ command: { run: ["a"], match: "(" } }, /Invalid regular expression/],
    [{ command: { run: ["a"], match: "a" } }, /named group/],
    [{ command: { run: ["a"], match: "(?<a>.)", parse: "lines" } }, /has no "match"/],
    [{ output: { width: "integer" }, command: { run: ["a"], match: "(?<widht>.)" } }, /Did you mean "width"/],
    [
      { input: { way: { enum: ["down"] } }, command: ["a", JSON.parse('{"if":"way","is":"dwon","then":"b"}')] },
      /never "dwon"/,
    ],
    [{ http: { url: "{config.base}/a", errors: { 200: "Fine." } } }, /a status from 300/],
  ];
  for (const [tool, words] of cases) {
    const { diagnostics } = await check(makeFolder(specOf({ tool })));
    expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringMatching(words)]);
  }
});

test("a status gets the spec's advice, and a handler sends requests by the same rules", async () => {
  let failures = 1;
  const api = http.createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://host");
    if (pathname === "/away") return response.writeHead(302, { location: "http://other.invalid/" }).end();
    if (pathname === "/flaky" && failures-- > 0) return response.writeHead(503).end();
    if (pathname.startsWith("/bins")) return response.writeHead(pathname === "/bins/a" ? 404 : 500).end("No.");
    return void text(request).then((body) => response.end(`${request.method} ${request.url} ${body}`));
  });
  await once(forThisTest(api).listen(0, "127.0.0.1"), "listening");
  const { dir, server } = await build({
    ...specOf({
      bin: { input: { code: "string" }, http: { url: "{config.base}/bins/{code}", errors: { 404: "No bin {code}." } } },
      relay: { input: { path: "string", "body?": "string" } },
    }),
    "handlers/relay.ts": `import { request } from "toolwright/http";
      import type { RelayHandler } from "../generated/types.js";
      const relay: RelayHandler = async ({ path, body }, { config, signal }) => {
        const { status, bytes } = await request(config.base + path, { body, signal, maxBytes: 50, mayRetry: true });
        return status + " " + bytes;
      };
      export default relay;`,
  });
  expect(typeErrors(dir)).toBe("");
  // The mock is the proxy, so an answer shows that the proxy was used.
  const env = { http_proxy: `http://127.0.0.1:${api.address().port}`, no_proxy: "", NO_PROXY: "" };
  const wire = await connect(server, { args: ["--set", "base=http://api.invalid"], env });
  expect(failureOf(await wire.call("bin", { code: "a" }))).toMatch(/^http-failed: No bin a.\nGET .* 404 .*No\./s);
  expect(failureOf(await wire.call("bin", { code: "b" }))).toMatch(/^http-failed: GET /);
  expect(textOf(await wire.call("relay", { path: "/flaky", body: "é" }))).toBe("200 POST http://api.invalid/flaky é");
  expect(textOf(await wire.call("relay", { path: "/bins/a" }))).toBe("404 No.");
  expect(errorCodeOf(await wire.call("relay", { path: "/", body: "x".repeat(50) }))).toBe("too-large");
  expect(errorCodeOf(await wire.call("relay", { path: "/away" }))).toBe("redirected");
});
