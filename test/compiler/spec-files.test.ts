// Specs as people save them.
import { expect, test } from "vitest";
import { check } from "../../generator/compile.js";
import { build, makeFolder, read, snapshot } from "../support/project.js";

const SPEC = `tools:
  greet:
    description: |
      Grüß someone.
      Twice.
    hints: [read-only]
    input:
      name: string
`;
const catalogOf = async (files) => read((await build(makeFolder(files, "a folder #1 "))).dir, "generated/catalog.json");
const utf16 = (text) => Buffer.from(text, "utf16le");

test("every way of saving a spec gives the same catalog", async () => {
  const plain = await catalogOf({ "specs/a.yaml": SPEC });
  const anchored = `x-base: &base\n  hints: [read-only]\n  description: Overridden.\nx-text: &text string\n${SPEC}`;
  const variants = [
    { "specs/a.yaml": `\ufeff${SPEC.replaceAll("\n", "\r\n")}` },
    { "specs/a.yaml": utf16(`\ufeff${SPEC}`) },
    { "specs/a.yaml": utf16(`\ufeff${SPEC}`).swap16() },
    { "specs/a.yaml": utf16(SPEC) },
    { "specs/a.yaml": utf16(SPEC).swap16() },
    { "specs/a.yaml": `# \ufffd\n${SPEC}` },
    { "specs/a.yaml": utf16(`\ufeff# \ufffd\n${SPEC}`) },
    { "specs/a.yaml": `%YAML 1.1\n---\nformat: 1\n---\n${SPEC}...\n---\n` },
    {
      "specs/a.yaml": anchored
        .replace("    hints: [read-only]", "    <<: *base")
        .replace("name: string", "name: *text"),
    },
    {
      "specs/my tools/A.YML": SPEC,
      "specs/empty.yaml": "",
      "specs/note.yaml": "# only a comment",
      "specs/._A.YML": "\0\x05",
    },
  ];
  for (const files of variants) expect(await catalogOf(files)).toBe(plain);
});

test("the order in which files were made changes no committed byte", async () => {
  const files = ["e", "B", "a", "d", "C"].map((name) => [
    `specs/${name}.yaml`,
    `${SPEC.replace("greet", `${name}-tool`)}schemas:\n  ${name}: string`,
  ]);
  const committed = async (entries) => {
    const all = Object.entries(snapshot((await build(Object.fromEntries(entries))).dir));
    return all.filter(([file]) => !file.startsWith("dist/") && !file.endsWith(".mjs"));
  };
  expect(await committed(files.toReversed())).toEqual(await committed(files));
});

const bomb = Array.from(
  { length: 30 },
  (_, level) => `x-${level}: &a${level} [${level ? `*a${level - 1}, `.repeat(9) : "1"}]`,
);

test.for([
  ["an alias bomb", `${bomb.join("\n")}\nschemas: { A: { enum: *a29 } }`, "too-large"],
  ["a file over 16 MiB", `#${"x".repeat(16 * 1024 * 1024)}`, "too-large"],
  ["deep nesting", `schemas: { A: { enum: ${"[".repeat(300)}${"]".repeat(300)} } }`, "too-large"],
  ["nesting past the parser's stack", `schemas: ${"[".repeat(50_000)}${"]".repeat(50_000)}`, "too-large"],
  ["a binary file", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"), "bad-file"],
  ["Latin-1", Buffer.from("# é\n", "latin1"), "bad-file"],
])("%s is refused", async ([, content, code]) => {
  expect((await check(makeFolder({ "specs/a.yaml": content }))).diagnostics).toMatchObject([
    { file: "specs/a.yaml", code },
  ]);
});

test("named schemas that double at each level are not inlined without end", async () => {
  const schemas = Array.from(
    { length: 40 },
    (_, level) => `  S${level}: { fields: { a: S${level + 1}, b: S${level + 1} } }`,
  );
  const { dir } = await build({
    "specs/a.yaml": `schemas:\n${schemas.join("\n")}\n  S40: string\n${SPEC.replace("name: string", "name: S0")}`,
  });
  expect(JSON.parse(read(dir, "generated/catalog.json")).tools[0].inputSchema.$defs).toBeDefined();
});

test("a no-break space after a key is named as the cause", async () => {
  const { diagnostics } = await check(makeFolder({ "specs/a.yaml": SPEC.replace("hints: ", "hints:\u00a0") }));
  expect(diagnostics[0]).toMatchObject({ line: 6, message: expect.stringContaining("no-break space") });
});
