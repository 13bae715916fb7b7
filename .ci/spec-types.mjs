// Prints generator/spec/format.ts from spec.schema.json. With --check, it fails if that file is stale.
import { execFileSync } from "node:child_process";
import fs from "node:fs";

const FILE = "generator/spec/format.ts";
const { $defs, ...root } = JSON.parse(fs.readFileSync("spec.schema.json", "utf8"));

/** JSON Schema's own keywords, which the compiler walks as plain data. */
const KEYWORD_SETS = new Set(["typeKeywords", "jsonSchema", "assertions", "extension"]);

const nameOf = (key) => (KEYWORD_SETS.has(key) ? "JsonObject" : `${key[0].toUpperCase()}${key.slice(1)}Spec`);

function typeOf(schema) {
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const base = schema.$ref && nameOf(schema.$ref.replace("#/$defs/", ""));
  if (!schema.type) return base ?? "unknown";
  const ofKind = (kind) => {
    if (kind === "array") return `(${typeOf(schema.items ?? {})})[]`;
    if (kind === "object") return [base, membersOf(schema)].filter(Boolean).join(" & ") || "JsonObject";
    return kind === "integer" ? "number" : kind;
  };
  return [schema.type].flat().map(ofKind).join(" | ");
}

function membersOf({ properties, additionalProperties: others }) {
  if (!properties) return others && `{ [name: string]: ${typeOf(others)} }`;
  const members = Object.entries(properties).map(([key, each]) => `${JSON.stringify(key)}?: ${typeOf(each)};`);
  return `{\n${members.join("\n")}\n}`;
}

const definitions = Object.entries($defs).filter(([key]) => !KEYWORD_SETS.has(key));
const code = `// Made from spec.schema.json by \`npm run spec-types\`. Do not edit.
// A spec once it has passed that schema. Every key is optional, since one with an error is dropped.
import type { JsonObject } from "toolwright/internal/compiler";

export type SpecDocument = ${typeOf(root)};

${definitions.map(([key, each]) => `export type ${nameOf(key)} = ${typeOf(each)};`).join("\n\n")}
`;
const formatter = ["node_modules/@biomejs/biome/bin/biome", "format", `--stdin-file-path=${FILE}`];
const formatted = execFileSync(process.execPath, formatter, { input: code, encoding: "utf8" });

if (!process.argv.includes("--check")) fs.writeFileSync(FILE, formatted);
else if (fs.readFileSync(FILE, "utf8") !== formatted) {
  console.error(`${FILE} does not match spec.schema.json. Run: npm run spec-types`);
  process.exitCode = 1;
}
