// Checks that the code which specs name parses, resolves its imports and has its exports.
import fs from "node:fs";
import path from "node:path";
import { build, type Message } from "esbuild";
import { didYouMean, isInside } from "toolwright/internal/compiler";
import { noteInput } from "../shared/inputs.js";
import type { Code, Model } from "../model/model.js";
import { type Diagnostics, startOf } from "../spec/diagnostics.js";
import { shownPath } from "../spec/source-file.js";
import { baseOptions, isBuildFailure, placeOfMessage } from "./esbuild.js";

const PROBE = "<probe>";
/** A CommonJS module passes for any import. */
const STAND_IN = "module.exports = {};";

/** Returns the functions whose files are missing, and for which a starting point can be written. */
export function findMissingCode(model: Model, diagnostics: Diagnostics): Code[] {
  const { projectDir } = model;
  for (const code of model.code) noteInput(code.file);
  const absent = model.code.filter((code) => !isPresent(code));
  const canBeWritten = (code: Code): boolean =>
    !code.isIncluded && code.typeName !== undefined && !meantPath(projectDir, code);
  for (const code of absent.filter((each) => !canBeWritten(each))) {
    const meant = meantPath(projectDir, code);
    const advice = meant ? ` A path is relative to this file. Did you mean "${meant}"?` : "";
    diagnostics.error(code.at, "missing-file", `${shownPath(projectDir, code.file)} does not exist.${advice}`);
  }
  return absent.filter(canBeWritten);
}

function isPresent(code: Code): boolean {
  return fs.existsSync(code.file);
}

export async function checkCode(model: Model, diagnostics: Diagnostics): Promise<void> {
  const { projectDir } = model;
  let unchecked = model.code.filter(isPresent);
  const standIns = new Map(model.code.filter((code) => !isPresent(code)).map((code) => [code.file, STAND_IN]));
  // esbuild looks at exports only once every file parses, so broken files are set aside and it runs again.
  while (unchecked.length > 0) {
    const faults = await probe(model, unchecked, standIns);
    const before = standIns.size;
    for (const fault of faults) {
      const code = fault.location?.file.endsWith(PROBE) ? unchecked[fault.location.line - 1] : undefined;
      if (code) await reportEntry(model, code, fault, diagnostics);
      else diagnostics.error(placeOfMessage(projectDir, fault) ?? startOf("handlers"), "bad-handler", describe(fault));
      if (!code && fault.location) standIns.set(path.resolve(projectDir, fault.location.file), STAND_IN);
    }
    unchecked = standIns.size > before ? unchecked.filter((code) => !standIns.has(code.file)) : [];
  }
}

/** The path from the spec file to a file that exists, if the written one leads there from the project's folder. */
function meantPath(projectDir: string, { file, at }: Code): string | undefined {
  const specFolder = at.resolve(".");
  const candidate = path.resolve(projectDir, path.relative(specFolder, file));
  const isWritten = typeof at.value === "string";
  return isWritten && isInside(projectDir, candidate) && fs.existsSync(candidate)
    ? shownPath(specFolder, candidate)
    : undefined;
}

async function probe(model: Model, functions: readonly Code[], standIns: Map<string, string>): Promise<Message[]> {
  const lines = functions.map(
    ({ file, exportName }, index) => `export { ${exportName} as f${index} } from ${JSON.stringify(file)};`,
  );
  try {
    await build({
      ...baseOptions({ projectDir: model.projectDir, external: model.server.external, standIns }, [
        {
          name: "skip-generated",
          setup: (bundler) =>
            bundler.onResolve(
              { filter: /(^|\/)generated\/((types|server|sdk|client)(\.[jt]s)?|standalone\/.+)$/ },
              () => ({
                external: true,
              }),
            ),
        },
      ]),
      stdin: { contents: lines.join("\n"), sourcefile: PROBE, resolveDir: model.projectDir },
      format: "esm",
    });
    return [];
  } catch (error) {
    if (isBuildFailure(error)) return error.errors;
    throw error;
  }
}

async function reportEntry(model: Model, code: Code, fault: Message, diagnostics: Diagnostics): Promise<void> {
  const { file, exportName, at } = code;
  const shown = shownPath(model.projectDir, file);
  if (!fault.text.startsWith("No matching export"))
    return diagnostics.error(at, "bad-handler", `${shown} cannot be loaded: ${fault.text}.`);
  const { metafile } = await build({
    entryPoints: [file],
    format: "esm",
    write: false,
    metafile: true,
    logLevel: "silent",
  });
  const names = Object.values(metafile.outputs)[0]?.exports ?? [];
  const others = names.length > 0 ? ` It exports: ${names.join(", ")}.` : "";
  const problem =
    exportName === "default"
      ? `has no default export.${others} Add one, or name an export as file.ts#name.`
      : `does not export "${exportName}".${didYouMean(exportName, names) || others}`;
  diagnostics.error(at, "missing-export", `${shown} ${problem}`);
}

export function describe({ text }: Message): string {
  const ownEntry = /^Could not resolve .*?("toolwright(\/[^"]*)?")/.exec(text)?.[1];
  if (ownEntry) return `${ownEntry} is not an entry of toolwright. Import from "toolwright/runtime".`;
  const isPackage = /^Could not resolve "[^./]/.test(text) || text.includes('".node" files');
  return `${text.replace(/\.$/, "")}.${isPackage ? ' Install the package, or list it in "server.external" to load it at run time.' : ""}`;
}
