// The schema of a value that follows Standard JSON Schema, as those of zod 4 and ArkType do.
import { spawnSync } from "node:child_process";
import path from "node:path";
import url from "node:url";
import { type BuildFailure, buildSync } from "esbuild";
import type { JsonObject } from "toolwright/internal/compiler";
import { noteInput } from "../../shared/inputs.js";
import { MAX_FILE_BYTES, shownPath } from "../../spec/source-file.js";
import { without } from "../subschemas.js";
import { FORMATS } from "../validation.js";
import { type Derived, NotDerived } from "./derived.js";

const TIMEOUT_SECONDS = 30;
/** The answer has a pipe of its own, since the author's code may print. That code may also leave a timer running. */
const ANSWER_FD = 3;

const program = (file: string, name: string): string => `
import fs from "node:fs";
async function answer() {
  const module = await import(${JSON.stringify(file)});
  const name = ${JSON.stringify(name)};
  const value = module[name] ?? module.default?.[name];
  if (value === undefined) return { isMissing: true };
  const convert = value?.["~standard"]?.jsonSchema;
  if (!convert) return { vendor: value?.["~standard"]?.vendor };
  try {
    return { schema: convert.input({ target: "draft-2020-12" }) };
  } catch (error) {
    return { refusal: String(error?.message ?? error) };
  }
}
const json = await answer().then(JSON.stringify).catch((error) => JSON.stringify({ thrown: String(error?.message ?? error) }));
fs.createWriteStream("", { fd: ${ANSWER_FD} }).end(json, () => process.exit());`;

interface Answer {
  schema?: JsonObject;
  isMissing?: true;
  vendor?: string;
  refusal?: string;
  thrown?: string;
}

/** It runs the file, in a process of its own. Throws `NotDerived`. */
export function schemaOfValue(projectDir: string, file: string, name: string, external: readonly string[]): Derived {
  const shown = shownPath(projectDir, file);
  const { code, files } = bundle(projectDir, file, name, external);
  const run = spawnSync(process.execPath, ["--input-type=module"], {
    cwd: projectDir,
    input: code,
    stdio: ["pipe", "ignore", "ignore", "pipe"],
    timeout: TIMEOUT_SECONDS * 1000,
    killSignal: "SIGKILL",
    maxBuffer: MAX_FILE_BYTES,
    encoding: "utf8",
  });
  const json = run.output?.[ANSWER_FD];
  if (run.error || !json) {
    const cause = run.error ? `it did not finish in ${TIMEOUT_SECONDS} s, or gave too much` : "it ended the process";
    throw new NotDerived(
      "bad-file",
      `${shown} cannot be loaded: ${cause}. Keep schemas in a file that starts nothing.`,
    );
  }
  const { schema, isMissing, vendor, refusal, thrown } = JSON.parse(json) as Answer;
  if (thrown !== undefined) throw new NotDerived("bad-file", `${shown} cannot be loaded: ${sentence(thrown)}`);
  if (isMissing) throw new NotDerived("missing-export", `${shown} does not export "${name}".`);
  if (refusal !== undefined) throw new NotDerived("bad-type", `${name} has no JSON Schema: ${sentence(refusal)}`);
  if (!schema) {
    const problem = vendor ? `is a schema of ${vendor} that gives no JSON Schema` : "is neither a type nor a schema";
    throw new NotDerived(
      "bad-type",
      `${name} ${problem}. A value must follow Standard JSON Schema, as those of a current zod 4 do.`,
    );
  }
  // Libraries name formats of their own, beside a pattern that does the work.
  return {
    schema: without(schema, (keyword, value) => keyword === "format" && !FORMATS.includes(value as string)),
    files,
  };
}

function bundle(
  projectDir: string,
  file: string,
  name: string,
  external: readonly string[],
): { code: string; files: string[] } {
  const own = JSON.stringify(url.pathToFileURL(file).href);
  try {
    const { outputFiles, metafile } = buildSync({
      stdin: { contents: program(file, name), resolveDir: projectDir },
      absWorkingDir: projectDir,
      bundle: true,
      platform: "node",
      format: "esm",
      target: "node20",
      external: [...external],
      banner: { js: `const require = (await import("node:module")).createRequire(${own});` },
      define: {
        "import.meta.url": own,
        __dirname: JSON.stringify(path.dirname(file)),
        __filename: JSON.stringify(file),
      },
      write: false,
      metafile: true,
      logLevel: "silent",
    });
    const files = Object.keys(metafile.inputs)
      .filter((input) => input !== "<stdin>")
      .map((input) => path.resolve(projectDir, input));
    files.forEach(noteInput);
    return { code: outputFiles[0]!.text, files };
  } catch (error) {
    const [fault] = (error as Partial<BuildFailure>).errors ?? [];
    if (!fault) throw error;
    const { location: at } = fault;
    const faulty = at && path.resolve(projectDir, at.file);
    if (faulty) noteInput(faulty);
    const place = at && {
      file: shownPath(projectDir, faulty!),
      line: at.line,
      column: at.column + 1,
      length: at.length,
      source: at.lineText,
    };
    throw new NotDerived(
      "bad-file",
      `${shownPath(projectDir, file)} cannot be loaded: ${sentence(fault.text)}`,
      place ?? undefined,
    );
  }
}

function sentence(text: string): string {
  return `${text.split("\n")[0]!.replace(/\.$/, "")}.`;
}
