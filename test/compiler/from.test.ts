import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { linkPackages, makeFolder, read, ROOT, run, toolwright, typeErrors, writeFiles } from "../support/project.js";

const MODEL = `import type { Person } from "./people.js";

/** @pattern ^T-\\d+$ */
type Id = string;
export enum Level { Low = 1, High = 2 }
interface Base { id: Id }
/** A request for help. */
export interface Ticket extends Base {
  /**
   * How urgent it is.
   * @minimum 1
   * @maximum 5
   * @integer
   * @default 3
   */
  rank?: number;
  state: "open" | "closed";
  level?: Level;
  owner: Pick<Person, "name"> | null;
  parent?: Ticket;
  labels?: Readonly<Record<string, boolean>>;
  links?: Id[] | null;
  spot?: [number, number];
  code?: \`v\${number}\`;
  key?: string & { brand: "key" };
}
`;
const FILTER = `import { z } from "zod";
console.log("Noise.");
setInterval(() => {}, 1000);
export const Filter = z.object({ text: z.string().min(2).describe("Words."), limit: z.number().default(10) });
export type Filter = z.infer<typeof Filter>;
`;
const tool = (name, input) =>
  `  ${name}: { description: Echoes., hints: [read-only], input: ${input}, output: ${input}, handler: ../echo.js }\n`;
const FILES = {
  "specs/a.yaml": `schemas:
  Ticket: { from: ../src/model.ts#Ticket }
  Filter: { from: ../src/filter.ts#Filter }
  Address: { from: ../schemas/address.json, description: Where it goes. }
  Code: { from: "../schemas/parts/country.yaml#/definitions/code" }
  Marked: { type: Ticket, fields: { mark: Code } }
tools:
${tool("ticket", "Ticket")}${tool("filter", "Filter")}${tool("address", "Address")}${tool("marked", "Marked")}`,
  "echo.js": "export default (input) => input;",
  "src/model.ts": MODEL,
  "src/people.ts": "export interface Person {\n  /** In full. */\n  name: string;\n  greet(): void;\n}",
  "src/filter.ts": FILTER,
  "schemas/address.json": `\ufeff${JSON.stringify(
    {
      $schema: "http://json-schema.org/draft-07/schema#",
      $id: "https://example.com/address.json",
      type: "object",
      properties: { country: { $ref: "parts/country.yaml#/definitions/code" }, next: { $ref: "#" } },
      required: ["country"],
    },
    undefined,
    "\t",
  )}`,
  "schemas/parts/country.yaml": "definitions:\n  code: { type: string, maxLength: 2 }\n",
};

describe("from", () => {
  let dir;
  const generate = (...flags) => toolwright(["generate", "--dir", dir, ...flags]);
  const inputOf = (name) =>
    JSON.parse(read(dir, "generated/catalog.json")).tools.find((each) => each.name === name).inputSchema;
  const call = (name, input) =>
    run(path.join(dir, "dist/server.js"), [name, "--json", "--input", "-"], { input: JSON.stringify(input) });
  beforeAll(() => {
    dir = makeFolder(FILES);
    linkPackages(dir, ["zod"]);
    const { status, stderr } = generate();
    if (status !== 0 || stderr) throw new Error(stderr);
  });

  test("takes a TypeScript type, with its JSDoc", () => {
    const { $defs, ...root } = inputOf("ticket");
    expect(root).toEqual({
      type: "object",
      description: "A request for help.",
      properties: {
        id: { type: "string", pattern: "^T-\\d+$" },
        rank: { type: "integer", description: "How urgent it is.", minimum: 1, maximum: 5, default: 3 },
        state: { type: "string", enum: ["closed", "open"] },
        level: { type: "integer", enum: [1, 2] },
        owner: {
          anyOf: [
            {
              type: "object",
              properties: { name: { type: "string", description: "In full." } },
              required: ["name"],
              additionalProperties: false,
            },
            { type: "null" },
          ],
        },
        parent: { $ref: "#/$defs/Ticket" },
        labels: { type: "object", additionalProperties: { type: "boolean" } },
        links: { anyOf: [{ type: "array", items: { type: "string", pattern: "^T-\\d+$" } }, { type: "null" }] },
        spot: {
          type: "array",
          prefixItems: [{ type: "number" }, { type: "number" }],
          minItems: 2,
          maxItems: 2,
          items: {},
        },
        code: { type: "string", pattern: "^v-?\\d+(\\.\\d+)?$" },
        key: { type: "string" },
      },
      required: ["state", "owner", "id"],
      additionalProperties: false,
    });
    expect(Object.keys($defs)).toEqual(["Ticket"]);
    const ticket = { id: "T-1", state: "open", owner: null };
    expect(JSON.parse(call("marked", { ...ticket, mark: "NL" }).stdout)).toEqual({ ...ticket, rank: 3, mark: "NL" });
    expect(call("ticket", { ...ticket, parent: { ...ticket, rank: 9 } }).stderr).toContain("parent.rank");
  });

  test("takes a zod schema, before the type of the same name", () => {
    expect(inputOf("filter").properties.text).toEqual({ type: "string", minLength: 2, description: "Words." });
    expect(JSON.parse(call("filter", { text: "ab" }).stdout)).toEqual({ text: "ab", limit: 10 });
  });

  test("takes a JSON Schema file, with those that it refers to", () => {
    expect(inputOf("address").description).toBe("Where it goes.");
    expect(call("address", { country: "NL", next: { country: "GB" } }).status).toBe(0);
    expect(call("address", { country: "NL", next: { country: "GBR" } }).stderr).toContain("next.country");
  });

  test("gives types that compile", () => {
    writeFiles(dir, {
      "use.ts":
        'import type { Ticket } from "./generated/types.js";\nexport const rank = (ticket: Ticket): number | undefined => ticket.parent?.rank;',
    });
    expect(typeErrors(dir)).toBe("");
  });

  test("generate --check follows a file that the type imports", { timeout: 180_000 }, () => {
    expect(generate().status).toBe(0);
    expect(generate("--check").status).toBe(0);
    writeFiles(dir, { "src/people.ts": "export interface Person { name: number }" });
    expect(generate("--check").stderr).toContain("error stale");
    expect(generate().status).toBe(0);
    expect(inputOf("ticket").properties.owner.anyOf[0].properties.name).toEqual({ type: "number" });
  });
});

test("code is run again only when one of its files has changed, and --watch follows them", async () => {
  const dir = makeFolder({
    "specs/a.yaml": `schemas:\n  Own: { from: ../own.mjs }\ntools:\n${tool("own", "Own")}`,
    "echo.js": FILES["echo.js"],
    "kind.mjs": 'export default "string";',
    "own.mjs": `import fs from "node:fs";
import type from "./kind.mjs";
fs.appendFileSync("runs.txt", "x");
export default { "~standard": { jsonSchema: { input: () => ({ type: "object", properties: { id: { type } } }) } } };`,
  });
  expect(toolwright(["generate", "--dir", dir]).status).toBe(0);
  fs.appendFileSync(path.join(dir, "specs/a.yaml"), tool("other", "Own"));
  const child = spawn(process.execPath, [
    path.join(ROOT, "build/generator/cli/main.js"),
    "generate",
    "--watch",
    "--dir",
    dir,
  ]);
  let said = "";
  child.stdout.on("data", (chunk) => (said += chunk));
  try {
    await expect.poll(() => said, { timeout: 25_000 }).toContain("2 tools");
    expect(read(dir, "runs.txt")).toBe("x");
    writeFiles(dir, { "kind.mjs": 'export default "boolean";' });
    await expect.poll(() => read(dir, "generated/catalog.json"), { timeout: 25_000 }).toContain('"boolean"');
  } finally {
    child.kill();
    await once(child, "exit");
  }
});

describe("what has no schema is a located error", () => {
  const BAD = `import { z } from "zod";
import type { Lost } from "./nowhere.js";
export interface Calls { run(): void }
export interface Maps { inner: { index: Map<string, number> } }
export interface Dates { due?: Date[] }
export type Big = { id: bigint };
export interface Page<T> { items: T[] }
export interface Broken { lost: Lost[] }
export interface Tagged { /** @minimum few */ count: number }
export const dated = z.object({ due: z.date() });
export const plain = { a: 1 };
type Grows<T> = { next: Grows<T[]> };
export type Endless = Grows<string>;
export interface Heir extends Lost { id: string }
`;
  const CASES = [
    ["bad.ts#Calls", "bad.ts:3", "Calls.run is a function, which JSON cannot carry."],
    ["bad.ts#Maps", "bad.ts:4", "Maps.inner.index is a Map, which JSON cannot carry. Use a Record."],
    ["bad.ts#Dates", "bad.ts:5", "Dates.due[] is a Date"],
    ["bad.ts#Big", "bad.ts:6", "Big.id is a bigint"],
    ["bad.ts#Page", "bad.ts:7", "Page is generic."],
    ["bad.ts#Broken", "bad.ts:8", "Broken.lost has a type that cannot be found. Cannot find module"],
    ["bad.ts#Tagged", "bad.ts:9", '@minimum needs a number, not "few".'],
    ["bad.ts#Endless", "bad.ts:12", "Endless is too large, or never ends."],
    ["bad.ts#Heir", "bad.ts:14", "Heir has a type that cannot be found."],
    ["bad.ts#dated", "specs/a.yaml", "dated has no JSON Schema: Date cannot be represented"],
    ["bad.ts#plain", "specs/a.yaml", "plain is neither a type nor a schema."],
    ["bad.ts#Call", "specs/a.yaml", 'bad.ts does not export "Call". Did you mean "Calls"?'],
    ["unparsed.ts#A", "unparsed.ts:1", "The code does not parse"],
    ["throws.js#a", "specs/a.yaml", "throws.js cannot be loaded: No database."],
    ["absent.ts#A", "specs/a.yaml", "absent.ts does not exist."],
    ["notes.txt", "specs/a.yaml", '"from" takes file.ts#Name'],
    ["refers.json", "refers.json:2", "gone.json does not exist."],
    ["remote.json", "remote.json:1", "and no network."],
    ["remote.json#/none", "specs/a.yaml", "points at no schema in that file."],
  ];
  let found;
  beforeAll(() => {
    const dir = makeFolder({
      "specs/a.yaml": `schemas:\n${CASES.map(([from], index) => `  S${index}: { from: "../${from}" }\n`).join("")}`,
      "bad.ts": BAD,
      "unparsed.ts": "export interface A { a: }",
      "throws.js": 'throw new Error("No database.");',
      "refers.json": '{\n  "$ref": "gone.json"\n}',
      "remote.json": '{ "$ref": "https://example.com/a.json" }',
    });
    linkPackages(dir, ["zod"]);
    const { diagnostics } = JSON.parse(toolwright(["check", "--format", "json", "--dir", dir]).stdout);
    found = diagnostics.map(({ file, line, severity, message }) => `${file}:${line} ${severity} ${message}`);
  });

  test.each(CASES)("%s", (_from, place, words) => {
    expect(found.filter((line) => line.startsWith(place) && line.includes(" error ")).join("\n")).toContain(words);
  });

  test("each once", () => expect(found).toHaveLength(CASES.length));
});
