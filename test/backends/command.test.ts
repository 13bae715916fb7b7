import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { isRunning } from "../support/processes.js";
import { build, copyOf, makeFolder, read, typeErrors, writeFiles } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";

const SECRET = "s3cret-value-123";
const FILES = {
  "specs/show.cjs": `const { argv, env } = process;
    console.log(JSON.stringify({ args: argv.slice(2), env, cwd: process.cwd(), stdin: require("fs").readFileSync(0, "utf8") }));`,
  "specs/tree.cjs": `const child = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1e3)"], { detached: true });
    process.on("SIGTERM", () => {});
    require("fs").writeFileSync(process.argv[2], process.pid + " " + child.pid);`,
  "specs/tools.yaml": String.raw`
config:
  key: { type: string, secret: true, env: TEST_KEY }
  loud: { type: boolean, default: false }
x-show: &show { description: Show., hints: [read-only] }
tools:
  shapes:
    <<: *show
    input: { one?: string | null, many?: "string[]", flag?: boolean, count?: integer, box?: object }
    command:
      run: [node, ./show.cjs, 0755, 1.10, ~, true, "{{.Name}}{{end}}", { literal: "{one}" }, "one={one}", [x, "{one}"],
        "{many}", [e, "{many}"], { if: flag, then: [a, b], else: c }, { if: config.loud, then: LOUD }, "n{count}", "{box}", { join: ["{count}", { literal: "^{commit}" }] }]
      parse: json
  dashes:
    <<: *show
    input: { a?: string, b?: string, free?: { type: "string[]", allowDash: true }, late?: string }
    command: { run: [node, ./show.cjs, "{a}", "{a}{b}", "{free}", --, "{late}"], parse: json }
  surroundings:
    <<: *show
    input: { text: string, dir?: string }
    command: { run: [node, ./show.cjs, "{text}"], parse: json, env: { TEXT: "{text}", MODE: 0755 }, stdin: "{text}", cwd: "{dir}" }
  script:
    <<: *show
    input: { code: string }
    command: { run: [node, -e, "{code}"], exitCodes: [0, 2], maxBytes: 100, env: { KEY: "{config.key}" } }
  lines:
    description: Lines.
    hints: [additive]
    input: { code: string }
    output: string[]
    command: { run: [node, -e, "{code}"], parse: lines, maxBytes: 10 }
  data:
    <<: *show
    input: { code: string }
    output: { id: string }
    command: { run: [node, -e, "{code}"], parse: json, maxBytes: 100 }
  tree:
    <<: *show
    input: { file: string, seconds: number }
    timeout: { field: seconds }
    command: [node, ./tree.cjs, "{file}"]
  missing: { <<: *show, command: [no-such-program-here] }
`,
};

let project;
beforeAll(async () => void (project = await build(FILES)));
const start = (args = []) => connect(project.server, { args, env: { TEST_KEY: SECRET, MCP_TOKEN: "the-token" } });
const shown = async (wire, name, input) => JSON.parse(textOf(await wire.call(name, input)));

test("elements keep their text, and are dropped, spread and repeated", async () => {
  const wire = await start();
  const fixed = ["0755", "1.10", "~", "true", "{{.Name}}{{end}}", "{one}"];
  expect((await shown(wire, "shapes", { one: null, many: [], flag: false })).args).toEqual([...fixed, "c"]);
  const { args } = await shown(wire, "shapes", { one: "", many: ["p", "q r"], flag: true, count: 0, box: { w: 2 } });
  expect(args).toEqual([
    ...fixed,
    "one=",
    "x",
    "",
    "p",
    "q r",
    "e",
    "p",
    "e",
    "q r",
    "a",
    "b",
    "n0",
    '{"w":2}',
    "0^{commit}",
  ]);
  expect(typeErrors(project.dir)).toBe("");
});

test("an argument cannot become an option, unless the spec allows it", async () => {
  const wire = await start();
  for (const input of [{ a: "-x" }, { a: "", b: "--x" }, { a: "-x", free: ["--"] }, { a: "nul\0" }])
    expect(errorCodeOf(await wire.call("dashes", input))).toBe("invalid-arguments");
  const { args } = await shown(wire, "dashes", { a: "a", b: "-b", free: ["-f"], late: "-l" });
  expect(args).toEqual(["a", "a-b", "-f", "--", "-l"]);
  expect(JSON.stringify(await wire.request("tools/list"))).not.toMatch(/dash"/i);
});

test("text arrives once and unchanged, and the server's secrets do not", async () => {
  const root = fs.realpathSync(makeFolder({ "sub/file": "" }));
  const wire = await start(["--workspace", root]);
  const text = `Ann's "big" box $5`;
  const { args, env, stdin, cwd } = await shown(wire, "surroundings", { text });
  expect([args, env.TEXT, env.MODE, stdin, cwd]).toEqual([[text], text, "0755", text, root]);
  expect(Object.keys(env).filter((name) => /^(TEST_KEY|MCP_TOKEN)$/.test(name))).toEqual([]);
  expect((await shown(wire, "surroundings", { text, dir: "sub" })).cwd).toBe(path.join(root, "sub"));
  expect(errorCodeOf(await wire.call("surroundings", { text, dir: ".." }))).toBe("outside-workspace");
  expect(errorCodeOf(await wire.call("surroundings", { text, dir: "sub/file" }))).toBe("not-a-folder");
});

test("a failure has the exit code and the end of stderr, and a missing program is named", async () => {
  const wire = await start();
  const failed = await wire.call("script", {
    code: 'console.error("x".repeat(9e4), process.env.KEY); process.exitCode = 3',
  });
  expect(textOf(failed)).toMatch(/^node ended with exit code 3\.\nstderr:\nx{1000,2000} \[secret\]\n/);
  expect(failed._meta["toolwright/error"]).toEqual({ code: "command-failed", data: { exitCode: 3 } });
  expect(textOf(await wire.call("script", { code: 'console.error("fine"); process.exitCode = 2' }))).toBe("fine");
  expect(textOf(await wire.call("missing"))).toContain('"no-such-program-here" was not found');
  expect(textOf(await wire.call("script", { code: " ".repeat(4e6) }))).toContain("arguments this long");
});

test("output is cut with a notice, also when it never ends", async () => {
  const wire = await start();
  const endless = 'const go = () => process.stdout.write("x".repeat(90) + process.env.KEY, go); go()';
  expect(textOf(await wire.call("script", { code: endless }))).toMatch(/^x{90}\[secret\]\n\[Cut after 100 bytes/);
  const mark = path.join(makeFolder(), "ran");
  const code = `console.log("one\\r\\ntwo\\nthree"); setTimeout(() => require("fs").writeFileSync(${JSON.stringify(mark)}, ""), 100)`;
  expect((await wire.data("lines", { code })).result).toEqual(["one", "two", expect.stringContaining("Cut after")]);
  expect(fs.existsSync(mark)).toBe(true);
  expect(errorCodeOf(await wire.call("data", { code: "console.log(JSON.stringify(Array(99).fill(0)))" }))).toBe(
    "too-large",
  );
  expect(textOf(await wire.call("data", { code: 'console.log("oops")' }))).toContain("is not JSON. It starts:\noops");
  const big = `console.log('{"id":12345678901234567890,"note":"12345678901234567890"}')`;
  expect(await wire.data("data", { code: big })).toEqual({ id: "12345678901234567890" });
});

test.for(["a deadline", "a cancellation"])("%s ends the whole process tree", async (cause) => {
  const wire = await start();
  const dir = makeFolder({ pids: "" });
  const input = { file: path.join(dir, "pids"), seconds: cause === "a deadline" ? 3 : 50 };
  const call = wire.send("tools/call", { name: "tree", arguments: input });
  await expect.poll(() => read(dir, "pids")).toContain(" ");
  if (cause === "a deadline") expect(errorCodeOf((await call).result)).toBe("timeout");
  else await wire.cancel(call);
  await expect.poll(() => read(dir, "pids").split(" ").map(Number).filter(isRunning)).toEqual([]);
});

test("the git example works on a real repository", async () => {
  const { server, diagnostics } = await build(copyOf("docs/examples/git"));
  expect(diagnostics).toEqual([]);
  const root = makeFolder({ "a b.txt": "-first\n" });
  for (const args of ["init -q", "config user.name Desk", "config user.email desk@example.com"])
    execFileSync("git", args.split(" "), { cwd: root });
  const wire = await connect(server, { args: ["--workspace", root] });
  const text = async (name, input) => textOf(await wire.call(name, input));
  await wire.call("git_add", { paths: ["a b.txt"] });
  expect(await text("git_commit", { message: "--amend $HOME" })).toContain("1 file changed");
  expect(JSON.parse(await text("git_log", { short: true, author: "Desk" }))).toEqual([
    expect.stringMatching(/^\w+ --amend \$HOME$/),
  ]);
  expect(await text("git_grep", { patterns: ["-first", "none"] })).toContain("a b.txt:1:-first");
  expect(await text("git_grep", { patterns: ["none"] })).toBe("[]");
  expect(await text("git_show", { revision: "--output=x" })).toContain("would read as an option");
  expect(await text("git_show")).toContain("+-first");
  writeFiles(root, { "a b.txt": "second\n" });
  expect(await text("git_status")).toContain(" M ");
  expect(await text("git_diff")).toContain("+second");
  await wire.call("git_restore", { paths: ["a b.txt"] });
  expect(read(root, "a b.txt")).toBe("-first\n");
});
