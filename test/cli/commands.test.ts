import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { check } from "../../generator/compile.js";
import { useSampler } from "../server/sampler.js";
import { build, makeFolder, read, run, typeErrors } from "../support/project.js";
import { BOOK, useContacts } from "./contacts.js";

const contacts = useContacts();
const sampler = useSampler();

describe("the contacts example", () => {
  test("passes strict tsc", () => {
    expect(typeErrors(contacts.dir)).toBe("");
  });

  test("adds, imports and lists, for people and for programs", () => {
    const cwd = makeFolder({ "more.csv": "図書館, books@example.org\nnonsense\n" });
    const cli = (...args) => run(contacts.server, args, { cwd });
    expect(cli("contacts", "add", "Front Desk", "--circle", "work", "desk@example.com").stdout).toBe(
      "id:     1\nname:   Front Desk\nemail:  desk@example.com\ncircle: work\n",
    );
    expect(cli("contacts", "import", "more.csv")).toMatchObject({
      status: 0,
      stdout: "added:   1\nskipped: 1\n",
      stderr: expect.stringMatching(/\[warning\] Skipped.*2\/2/s),
    });
    expect(cli("contacts", "list").stdout).toBe(
      "ID  NAME        EMAIL              CIRCLE\n1   Front Desk  desk@example.com   work\n2   図書館      books@example.org  friends\n",
    );
    const all = JSON.parse(read(cwd, "contacts.json"));
    expect(JSON.parse(cli("--json", "list-contacts").stdout)).toEqual(all);
    expect(parse(cli("contacts", "list", "--yaml").stdout)).toEqual(all);
    expect(JSON.parse(cli("mcp", "read", "contacts://2").stdout)).toEqual(all[1]);
    expect(cli("mcp", "prompt", "write-to", "--name", "Library").stdout).toContain("draft a warm message");
  });

  test("with no terminal, destroys only with --yes, and runs a hidden tool", () => {
    const cwd = makeFolder(BOOK);
    expect(run(contacts.server, ["contacts", "reset"], { cwd, input: "y\n" })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("--yes"),
    });
    expect(read(cwd, "contacts.json")).toBe(BOOK["contacts.json"]);
    expect(run(contacts.server, ["contacts", "reset", "--yes"], { cwd }).status).toBe(0);
    expect(read(cwd, "contacts.json")).toBe("[]");
  });

  test.for([
    [["--help"], /contacts delete ID +Delete a contact for good\. \[destructive\]/],
    [["contacts", "--help"], /^Commands:\n {2}contacts add/],
    [["contacts", "add", "--help"], /Hints: additive.*--circle <family\|friends\|work> +\(default "friends"\)/s],
    [["mcp", "prompt", "write-to", "--help"], /--tone <warm\|formal>/],
    [["mcp", "install", "--help"], /--dry-run/],
  ])("has help at %j", ([args, text]) => {
    expect(run(contacts.server, args)).toMatchObject({ status: 0, stdout: expect.stringMatching(text) });
  });

  test.for([
    [["contcts", "list"], 2, 'Did you mean "contacts"?'],
    [["contacts", "lsit"], 2, 'Did you mean "list"?'],
    [["contacts"], 2, "contacts list"],
    [["contacts", "list", "--cirlce", "work"], 2, 'Did you mean "--circle"?'],
    [["contacts", "list", "--circle", "wrok"], 2, 'Did you mean "work"?'],
    [["contacts", "list", "--read-only"], 2, "go before the command"],
    [["contacts", "delete"], 2, "id: missing"],
    [["contacts", "delete", "1", "2"], 2, "one word too many"],
    [["contacts", "delete", "9", "--yes"], 1, "No contact has the id 9"],
    [["--read-only", "contacts", "delete", "1", "--yes"], 2, "--read-only"],
    [["--http", "contacts", "list"], 2, "is for serving"],
    [["mcp", "read", "contacts://9"], 1, "No resource"],
    [["mcp", "raed"], 2, 'Did you mean "read"?'],
  ])("%j ends with %i, and changes nothing", ([args, status, message]) => {
    const cwd = makeFolder(BOOK);
    expect(run(contacts.server, args, { cwd })).toMatchObject({
      status,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
    expect(read(cwd, "contacts.json")).toBe(BOOK["contacts.json"]);
  });
});

test.for([
  [["--loud", "--page", "-3", "--raw=--x"], { loud: true, page: -3, raw: "--x" }],
  [["--no-loud", "--sizes", "1", "--sizes", "2"], { loud: false, sizes: [1, 2] }],
  [["--sizes", "7", "--either", "7", "--raw", '{"w":2}'], { sizes: [7], either: "7", raw: '{"w":2}' }],
  [["--sizes", "[1,2]", "--box", '{"w":2}'], { sizes: [1, 2], box: { w: 2, h: 5 } }],
  [["--input", "-", "--aisle", "flag"], { aisle: "flag", memo: null }],
])("reads %j", ([args, input]) => {
  const { stdout } = run(sampler.server, ["--json", "echo", ...args], { input: '{"aisle": "file", "memo": null}' });
  expect(JSON.parse(stdout)).toEqual({ page: 1, ...input });
});

test("saves a sound to a new file each time, and keeps what a handler prints off stdout", () => {
  const cwd = makeFolder();
  expect([1, 2].map(() => run(sampler.server, ["give-media"], { cwd }).stdout)).toEqual(
    ["give-media.wav", "give-media-2.wav"].map((file) => `Listen:\nSaved ${file}\nMotto: sampler://motto\n`),
  );
  expect([...fs.readFileSync(`${cwd}/give-media.wav`)]).toEqual([1, 2]);
});

test("binds groups, masks secrets, and has help while a setting is missing", () => {
  expect(run(sampler.server, ["extra-services"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("is not served"),
  });
  expect(run(sampler.server, ["settings"], { env: { SAMPLER_KEY: "a-long-secret" } }).stdout).toMatch(
    /apiKey: +\[secret\]/,
  );
  expect(run(sampler.server, ["--groups", "all", "add", "--help"]).status).toBe(0);
});

describe("routes", () => {
  const specOf = (...routes) => {
    const input = { id: "integer", "port?": "integer", "json?": "string", "tags?": "string[]" };
    const tools = routes.map((cli, index) => [
      `t${index}`,
      { description: "d", hints: ["read-only"], handler: "echo.ts", cli, input },
    ]);
    return {
      "specs/a.yaml": JSON.stringify({ tools: Object.fromEntries(tools) }),
      "specs/echo.ts": "export default (input: object) => input;",
    };
  };

  test("may have fields between words and a list at the end, and fields may be named like flags", async () => {
    const { server } = await build(specOf("box {id}", "box {id} tag {tags}"));
    const input = (...args) => JSON.parse(run(server, ["--json", ...args]).stdout);
    expect(input("box", "1", "--port", "2", "--json", "x")).toEqual({ id: 1, port: 2, json: "x" });
    expect(input("box", "1", "tag", "a", "--", "--b")).toEqual({ id: 1, tags: ["a", "--b"] });
  });

  test.for([
    [["a {id}", "a {id} {port}"], "clashing-routes"],
    [["t1", "b"], "clashing-routes"],
    [["mcp x"], "bad-route"],
    [["a {di}"], "bad-route"],
    [["a {port} {id}"], "bad-route"],
    [["a {tags} b"], "bad-route"],
  ])("%j is a compile error", async ([routes, code]) => {
    expect((await check(makeFolder(specOf(...routes)))).diagnostics).toMatchObject([{ code }]);
  });
});
