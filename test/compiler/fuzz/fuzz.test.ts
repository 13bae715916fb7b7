// No input crashes or hangs the compiler, or makes it emit code that does. `SAMPLES` and `SEED` set a longer or other run.
import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import { transform } from "esbuild";
import { explain, fillDefaults, Slot } from "toolwright/internal/compiler";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { buildServer } from "../../../generator/bundle/server.js";
import { isBuildFailure } from "../../../generator/bundle/esbuild.js";
import { formatDiagnostic } from "../../../generator/commands/report.js";
import { analyse } from "../../../generator/compile.js";
import { emitDocs } from "../../../generator/emit/docs.js";
import { validatorSupport } from "../../../generator/bundle/validator-support.js";
import { emitCode } from "../../../generator/emit/index.js";
import { planValidators, validatorName } from "../../../generator/emit/validators.js";
import { emitStubs } from "../../../generator/emit/stubs.js";
import { importOpenApi } from "../../../generator/commands/import/openapi/index.js";
import { weighGroups } from "../../../generator/lint/costs.js";
import { lintTheRest } from "../../../generator/lint/index.js";
import { entriesOf } from "../../../generator/model/model.js";
import { repair } from "../../../runtime/contract/schema/repair.js";
import { project } from "../../../runtime/contract/schema/walk.js";
import { copyOf, makeFolder, ROOT, read, writeFiles } from "../../support/project.js";
import { Chance } from "./chance.js";
import { extremeSpec, jsonValue, placeholdersSpec, plainSpec, typesSpec } from "./grammars.js";
import { keysIn, mutateData, mutateText } from "./mutations.js";

const SEED = Number(process.env.SEED ?? 2026);
const SAMPLES = Number(process.env.SAMPLES ?? 30);
const STEP_LIMIT_MS = 10_000;

const REAL_PROJECTS = [
  ...["types", "notes", "keys", "backends", "plain-schemas", "lookups-and-settings"].map(
    (name) => `test/cases/${name}`,
  ),
  ...["contacts", "git", "python-worker"].map((name) => `docs/examples/${name}`),
  "test/fixtures/sampler",
  "test/fixtures/pools",
];
const SPEC_KEYS = keysIn(JSON.parse(read(ROOT, "spec.schema.json")));
const DOCS_TEMPLATE = read(ROOT, "generator/templates/tools.md.hbs");
const OPENAPI_EXAMPLES = path.join(ROOT, "node_modules/@readme/oas-examples");

/** A test's own timeout cannot stop a loop. */
const inTime = (work) => vm.runInNewContext("work()", { work }, { timeout: STEP_LIMIT_MS });

/** Takes a project through every stage, and writes nothing. Returns the errors in its specs. */
async function compile(dir, chance) {
  const { model, missing, diagnostics } = inTime(() => analyse(dir));
  const errors = diagnostics.all.filter(({ severity }) => severity === "error").map(formatDiagnostic);
  if (errors.length > 0) return errors;
  inTime(() => [lintTheRest(model, diagnostics), weighGroups(model, diagnostics), emitDocs(model, DOCS_TEMPLATE)]);
  const support = await validatorSupport.get();
  using planned = inTime(() => planValidators(model, { support }));
  const { chunks } = await inTime(() => planned.finish());
  const code = inTime(() => [...emitCode(model), ...emitStubs(model.projectDir, missing)]);
  for (const entry of entriesOf(model)) {
    const [input, output] = [entry.input.checked, entry.output?.checked];
    const validators = evaluate(chunks, planned.chunkNames.get(validatorName(entry)));
    inTime(() => {
      for (const value of chance.some(30, 30, () => jsonValue(chance))) {
        if (validators.input(value)) fillDefaults(Slot.of(input), value);
        else {
          explain(Slot.of(input), value, validators.input.errors);
          repair(Slot.of(input), value);
        }
        const kept = output && project(Slot.of(output), value);
        if (output && !validators.output(kept)) explain(Slot.of(output), kept, validators.output.errors);
      }
    });
  }
  // The bundler is slow, so only some samples meet it.
  if (chance.oneIn(8))
    await parseAll(code, await buildServer(model, { stubs: emitStubs(model.projectDir, missing) }).catch(unlessOurs));
  return [];
}

/** A mutated spec may well name a handler that cannot be bundled. */
function unlessOurs(error) {
  if (!isBuildFailure(error) || error.errors.some(({ location }) => location?.file.startsWith("generated:")))
    throw error;
  return { dist: [] };
}

function parseAll(code, { dist }) {
  const printed = [...code, ...dist].filter((file) => /\.ts$|server\.js$|-[\da-f]{16}\.mjs$/.test(file.path));
  return Promise.all(printed.map(({ text }) => transform(text, { loader: "ts" })));
}

/** A module's default export. Node would keep each module that it loads. */
function evaluate(files, name) {
  const { text } = files.get(name);
  const support = /^import require from "\.\/(.*)";$/m.exec(text)?.[1];
  const body = text.replace(/^import .*$/m, "").replace(/^export default /m, "return ");
  return vm.compileFunction(`"use strict";${body}`, ["require"])(support && evaluate(files, support));
}

/** `attempt` resolves with whether its sample got through. Faults are told apart by where they were thrown. */
function fuzz(title, attempt, samples = SAMPLES) {
  // oxlint-disable-next-line vitest/valid-title -- Each caller gives a string.
  test(title, { timeout: 60_000 + SAMPLES * 1000 }, async () => {
    const faults = new Map();
    let passed = 0;
    for (let seed = SEED; seed < SEED + samples; seed++) {
      const sample = { chance: new Chance(`${title} ${seed}`), text: "" };
      try {
        if (await attempt(sample)) passed++;
      } catch (error) {
        const [message, ...frames] = String(error.stack).split("\n    at ");
        const shown = sample.text.length < 1500 ? sample.text : "";
        const report = [`SEED=${seed} SAMPLES=1`, message.slice(0, 400), ...frames.slice(0, 5), shown].join("\n");
        const kind = message.slice(0, 30) + frames[0]?.replace(/\d+/g, "");
        if (!(faults.get(kind)?.length <= report.length)) faults.set(kind, report);
      }
    }
    if (faults.size > 0) expect.fail([...faults.values()].join("\n\n"));
    expect(passed, "the samples that reached the last stage").toBeGreaterThanOrEqual(Math.floor(samples / 30));
  });
}

const copies = new Map();

/** Spoils one spec file of a real project for a moment. */
const ofRealSpecs = (mutate) => async (sample) => {
  const { chance } = sample;
  const source = chance.pick(REAL_PROJECTS);
  if (!copies.has(source)) copies.set(source, copyOf(source));
  const dir = copies.get(source);
  const names = fs.readdirSync(path.join(dir, "specs")).filter((name) => name.endsWith(".yaml"));
  const file = `specs/${chance.pick(names.toSorted())}`;
  const original = read(dir, file);
  sample.text = mutate(chance, original);
  // A folder that a spec names is read whole, so none may be the disk's root.
  if (/\b(include|static|files)\b/.test(sample.text) && /[\s"'[][\\/]+[\s"',\]}]/.test(`${sample.text}\n`))
    return false;
  writeFiles(dir, { [file]: sample.text });
  try {
    return (await compile(dir, chance)).length === 0;
  } finally {
    writeFiles(dir, { [file]: original });
  }
};

const ofGrammar = (makeSpec) => {
  let dir;
  return async (sample) => {
    const spec = makeSpec(sample.chance);
    sample.text = JSON.stringify(sample.chance.oneIn(5) ? mutateData(sample.chance, spec, SPEC_KEYS) : spec);
    dir ??= makeFolder({ "handlers/t.ts": "export default () => 1;" });
    writeFiles(dir, { "specs/a.yaml": sample.text });
    return (await compile(dir, sample.chance)).length === 0;
  };
};

fuzz("real specs, mutated as text", ofRealSpecs(mutateText));
fuzz(
  "real specs, mutated as data",
  ofRealSpecs((chance, text) =>
    JSON.stringify(mutateData(chance, parse(text, { merge: true, logLevel: "silent", uniqueKeys: false }), SPEC_KEYS)),
  ),
);
fuzz("the type shorthand", ofGrammar(typesSpec));
fuzz("plain JSON Schema", ofGrammar(plainSpec));
fuzz("schemas of extreme size", ofGrammar(extremeSpec), Math.ceil(SAMPLES / 10));
fuzz("placeholders of commands and requests", ofGrammar(placeholdersSpec));

const descriptions = fs
  .readdirSync(OPENAPI_EXAMPLES, { recursive: true, encoding: "utf8" })
  .filter((name) => /^\d.*\.json$/.test(name) && fs.statSync(path.join(OPENAPI_EXAMPLES, name)).size < 12_000)
  .toSorted()
  .map((name) => JSON.parse(read(OPENAPI_EXAMPLES, name)));
const OPENAPI_KEYS = [...keysIn(descriptions), ...SPEC_KEYS];

fuzz("an OpenAPI description is refused in words, or gives specs that compile", async (sample) => {
  const { chance } = sample;
  const description = chance.pick(descriptions);
  sample.text = chance.oneIn(5)
    ? mutateText(chance, stringify(description))
    : JSON.stringify(chance.some(1, 5, () => {}).reduce((data) => mutateData(chance, data, OPENAPI_KEYS), description));
  const projectDir = makeFolder({ "api.yaml": sample.text });
  const file = path.join(projectDir, "api.yaml");
  try {
    await importOpenApi({ projectDir, file, tags: [], operations: [], declaresOutputs: chance.oneIn(2) });
    const errors = await compile(projectDir, chance);
    if (errors.length > 0) throw new Error(errors[0].replace(/^.*? error /, ""));
    return true;
  } catch (error) {
    if (error.message.startsWith(`${file} `)) return false;
    throw error;
  } finally {
    fs.rmSync(projectDir, { recursive: true });
  }
});
