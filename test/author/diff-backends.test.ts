import { expect, test } from "vitest";
import { stringify } from "yaml";
import { catalogOf } from "../../generator/emit/catalog.js";
import { buildModel } from "../../generator/model/build.js";
import { Diagnostics } from "../../generator/spec/diagnostics.js";
import { loadSpecs } from "../../generator/spec/load.js";
import { makeFolder, toolwright } from "../support/project.js";
import { catalogIn, spec, told, tool } from "./diff-support.js";

const backed = (keys, { hint = "read-only", name = "t", more = "" } = {}) => {
  const rest = spec(`workers: { a: { command: [python3, a] }, b: { command: [ruby] } },
      upstreams: { a: { url: "https://a.test/mcp" }, alike: { url: "https://a.test/mcp" }, b: { command: [b] } }, ${more}`);
  const dir = makeFolder({ "specs/a.yaml": stringify({ ...rest, ...tool(`hints: [${hint}], ${keys}`, name) }) });
  const diagnostics = new Diagnostics();
  const model = buildModel(dir, loadSpecs(dir, diagnostics), diagnostics);
  expect(diagnostics.all.filter(({ severity }) => severity === "error")).toEqual([]);
  return JSON.parse(JSON.stringify(catalogOf(model)));
};
const http = (keys = "", url = "https://a.test/x") => `http: { url: "${url}", ${keys} }`;
const TWO = "input: { a: string, b: string }";

test.for([
  [
    http(),
    http("method: DELETE"),
    'unsafe its method was "GET", and is now "DELETE", so it may no longer be read-only',
  ],
  [http(), http("", "https://b.test/x"), 'unsafe its URL was "https://a.test/x", and is now "https://b.test/x"'],
  [http(), http("method: get")],
  [http("query: { a: x, b: y }"), http("query: { b: y, a: x }")],
  [http("query: { force: 'no' }"), http("query: { force: 'yes' }"), "behavior its query parameter force changed"],
  [http("body: { a: [1] }"), http("body: { a: [2] }"), "behavior its body changed"],
  [`${TWO}, ${http("body: '{a}'")}`, `${TWO}, ${http("body: '{b}'")}`, "behavior its body changed"],
  [`${TWO}, ${http("", "https://a.test/{a}")}`, `${TWO}, ${http("", "https://a.test/{b}")}`, "behavior its URL was"],
  [
    `input: { a: string }, ${http("body: '{a}'", "https://a.test/{a}")}`,
    `input: { b: { type: string, aliases: [a] } }, ${http("body: '{b}'", "https://a.test/{b}")}`,
    "compatible input.a is now b",
  ],
  [http(), http("headers: { Accept: a }"), "behavior it now has the header Accept"],
  ["command: [git, log]", "command: [git, push]", 'unsafe its program was "git log", and is now "git push"'],
  ["command: [git, branch, -l]", "command: [git, branch, -D]", "unsafe its fixed arguments changed"],
  [`${TWO}, command: [ls, "{a}"]`, `${TWO}, command: [ls, "{a}", [-I, "{b}"]]`, "behavior its arguments changed"],
  ["command: [ls]", "command: { run: [ls], parse: text }"],
  ["command: [ls]", "command: { run: [ls], env: { A: b } }", "behavior it now has the variable A"],
  [
    "command: { platforms: { windows: [a], other: [b] } }",
    "command: { platforms: { windows: [c], other: [b] } }",
    'unsafe its program on windows was "a"',
  ],
  ["upstream: a/read", "upstream: a/write", 'unsafe its upstream tool was "read", and is now "write"'],
  ["upstream: a/read", "upstream: alike/read"],
  ["upstream: a/read", "upstream: b/read", "unsafe it no longer has the URL", 'unsafe it now has the program "b"'],
  ["upstream: a/r, with: { n: 1 }", "upstream: a/r, with: { n: 2 }", "behavior its upstream arguments changed"],
  ["worker: a", "worker: b", 'unsafe its program was "python3 a", and is now "ruby"'],
  ["", "command: [ls]", 'unsafe its backend was "handler", and is now "command"'],
  [http(), "worker: a", 'unsafe its backend was "http", and is now "worker"'],
])("from %s to %s", ([older, newer, ...starts]) => {
  const lines = told(backed(older), backed(newer)).map((line) => line.replace("tool t: ", ""));
  expect(lines.map((line, index) => line.slice(0, starts[index]?.length))).toEqual(starts);
});

test("a destructive tool's new target breaks callers, and a rename shows a worker's new method", () => {
  const [before, after] = ["rm", "shred"].map((program) => backed(`command: [${program}]`, { hint: "destructive" }));
  expect(told(before, after)).toEqual([expect.stringMatching(/^breaking tool t: its program/)]);
  expect(told(backed("worker: a"), backed("worker: a, aliases: [t]", { name: "u" }))).toContain(
    'behavior tool t: its method was "t", and is now "u".',
  );
});

test("a spec that moves runs the same script", () => {
  const [before, after] = [
    ["specs/a.yaml", ".."],
    ["specs/in/a.yaml", "../.."],
  ].map(([file, up]) =>
    catalogIn(
      makeFolder({ "a.py": "", [file]: stringify(tool(`command: { run: [python3, ${up}/a.py], cwd: ${up} }`)) }),
    ),
  );
  expect(after.tools[0].backend.target).toEqual({ program: "python3 a.py" });
  expect(told(before, after)).toEqual([]);
});

test.for([
  [http("basicAuth: { user: me, password: WORD }"), false],
  [http("headers: { Authorization: Bearer WORD }, query: { api_key: WORD }, body: { a: { password: WORD } }"), false],
  [http("", "https://me:WORD@a.test/"), false],
  ["command: { run: [a, --token, WORD, --password=WORD], env: { API_KEY: WORD } }", false],
  [http("headers: { X-Other: WORD }, cookies: { s: WORD }", "https://a.test/?k=WORD"), true],
  [http("", "https://a.test/hooks/WORD0123456789abcdefgh"), true],
  ["command: [curl, -H, 'Authorization: WORD']", true],
])("%s leaves no credential in the catalog", ([keys, hasDigest]) => {
  const [one, other] = ["hunter2", "letmein3"].map((word) => JSON.stringify(backed(keys.replaceAll("WORD", word))));
  expect(one).not.toContain("hunter2");
  expect(one !== other).toBe(hasDigest);
});

test("a catalog with no backends gives no change, and diff says what it left out", () => {
  const older = backed(http());
  delete older.tools[0].backend;
  const cwd = makeFolder({
    "old.json": JSON.stringify(older),
    "new.json": JSON.stringify(backed(http("headers: { A: b }"))),
    "specs/a.yaml": stringify(tool(`hints: [read-only], ${http()}`)),
  });
  expect(toolwright(["diff", "--against", "old.json"], { cwd })).toMatchObject({
    status: 0,
    stdout: "Nothing has changed.\nThe earlier catalog does not record backends, so they were not compared.\n",
  });
  expect(toolwright(["diff", "--against", "new.json"], { cwd })).toMatchObject({
    status: 0,
    stdout: "Works differently (1):\n  tool t: it no longer has the header A.\n",
  });
});

test("what binds a tool or a server to its caller cannot be dropped unseen", () => {
  const own = backed(`input: { "of?": string }, ${http("query: { of: '{principal.claims.tenant}' }")}`);
  const anyones = backed(`input: { "of?": string }, ${http("query: { of: '{of}' }")}`);
  expect(told(own, anyones)).toContainEqual(
    expect.stringMatching(/^unsafe .*no longer bound to \{principal.claims.tenant/),
  );
  expect(told(anyones, own)).toContainEqual(expect.stringMatching(/^breaking .*refuses a caller who has no/));
  const [signed, open] = ["{ authenticate: ../auth.ts }", "{}"].map((server) =>
    catalogIn(makeFolder({ "specs/a.yaml": `server: ${server}`, "auth.ts": "export default () => undefined;" })),
  );
  expect(told(signed, open)).toEqual(["unsafe server: it no longer has its own sign-in."]);
  expect(told(open, signed)).toEqual([expect.stringMatching(/^breaking server: it now has its own sign-in/)]);
});
