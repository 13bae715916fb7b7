// The compiler's baseline: parses a project's YAML, and compiles its schemas with Ajv's defaults. It writes nothing.
import fs from "node:fs";
import path from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { parse } from "yaml";

const [specs, schemasFile] = process.argv.slice(2);
const tools = fs
  .readdirSync(specs)
  .flatMap((name) => Object.keys(parse(fs.readFileSync(path.join(specs, name), "utf8")).tools));
const ajv = new Ajv2020();
const validators = JSON.parse(fs.readFileSync(schemasFile, "utf8")).map((schema) => ajv.compile(schema));
if (validators.length !== 2 * tools.length) throw new Error(`${validators.length} schemas for ${tools.length} tools.`);
