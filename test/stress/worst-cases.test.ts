// No value stops a server. Quadratic work would take minutes here; the benchmark has the times.
import { spawn } from "node:child_process";
import { once } from "node:events";
import readline from "node:readline";
import { fullFormats } from "ajv-formats/dist/formats.js";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { hasDuplicates } from "../../runtime/contract/schema/checks.js";
import { jsonEqual } from "../../runtime/contract/json.js";
import { FORMATS } from "../../runtime/internal/formats.js";
import { build } from "../support/project.js";
import { callOf, SECRET, toolOf, WORST_CASES, worstCaseProject } from "./worst-cases.mjs";

let child, lines;
beforeAll(async () => {
  const { server, dir } = await build(worstCaseProject());
  const env = { ...process.env, WORST_KEY: SECRET };
  child = spawn(process.execPath, ["--max-old-space-size=256", server, "--workspace", dir], { env });
  child.stderr.resume();
  lines = readline.createInterface(child.stdout);
});
afterAll(() => child.kill("SIGKILL"));

async function call(name, size) {
  child.stdin.write(callOf(toolOf(name), WORST_CASES[name].text(size)));
  const { result } = JSON.parse((await once(lines, "line"))[0]);
  return { code: result._meta?.["toolwright/error"]?.code, text: result.content[0].text };
}

test.for(Object.keys(WORST_CASES))("%s", async (name) => {
  const { code, text } = await call(name, 1_000_000);
  if (WORST_CASES[name].isValid) expect([code, text.includes(SECRET)]).toEqual([undefined, false]);
  else {
    expect(code).toMatch(/^(invalid-arguments|bad-path|too-large)$/);
    expect(text.length).toBeLessThan(40_000);
  }
});

test("a million wrong items are refused in 256 MB, and a refusal names its flag", async () => {
  expect((await call("type", 4_000_000)).text).toContain('v[0]: got "x"; expected an integer');
  expect((await call("anyOf", 100)).text).toContain('v[0].a: got "x"; expected an integer');
  expect((await call("path, too long", 40_000)).text).toContain("--max-path-length");
  expect((await call("path, too many", 50_000)).text).toContain("--max-paths");
});

test.for(["format: byte, valid", "format: uri, valid"])("a file of 15 MB passes %s", async (name) => {
  expect((await call(name, 15_000_000)).text).toBe("ok");
});

test("duplicates are those that a comparison of all pairs finds", () => {
  const item = fc.letrec((tie) => ({
    item: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(null, false, 0, -0, 1, "", "1"),
      fc.array(tie("item"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("a", "b"), tie("item"), { noNullPrototype: true }),
    ),
  })).item;
  const agrees = (items) =>
    hasDuplicates(items) === items.some((one, i) => items.slice(0, i).some((other) => jsonEqual(one, other)));
  expect(fc.check(fc.property(fc.array(item, { maxLength: 6 }), agrees), { numRuns: 5000 }).counterexample).toBeNull();
});

test.for([
  ["byte", ["AA", "A", "=", "\n", "-"]],
  ["url", ["http://", "a", ":", "@", ".co", "/", " ", "80"]],
])("%s takes what ajv-formats takes", ([name, parts]) => {
  const texts = fc.sample(fc.array(fc.constantFrom(...parts), { maxLength: 7 }), { seed: 1, numRuns: 20_000 });
  const passing = ({ [name]: format }) =>
    texts
      .map((each) => (name === "url" ? "http://" : "") + each.join(""))
      .filter((text) => format.test?.(text) ?? format(text));
  expect(passing(FORMATS)).toEqual(passing(fullFormats));
  expect(passing(FORMATS).length).toBeGreaterThan(50);
});
