// `toolwright rename`: works out every edit, compiles the result in memory, and only then writes.
import { errorMessage } from "toolwright/internal/compiler";
import { analyse, generate } from "../../compile.js";
import { checkChangedHandlers } from "../../handler-check/index.js";
import { buildModel } from "../../model/build.js";
import type { Model } from "../../model/model.js";
import { Diagnostics } from "../../spec/diagnostics.js";
import type { SpecDocument } from "../../spec/format.js";
import { loadSpecs } from "../../spec/load.js";
import type { Located } from "../../spec/located.js";
import { shownPath, SourceFile } from "../../spec/source-file.js";
import { checkStructure } from "../../spec/structure.js";
import { readYaml } from "../../spec/yaml.js";
import { print, report } from "../command.js";
import { printable } from "../report.js";
import { Edits, Refusal } from "./edits.js";
import { renameField } from "./field.js";
import type { CodeChange, Renaming } from "./renaming.js";
import { renameSchema } from "./schema.js";
import { SpecEditor } from "./spec-editor.js";
import { renameTool } from "./tool.js";

const KINDS: Record<string, (renaming: Renaming, ...names: string[]) => CodeChange> = {
  tool: renameTool,
  field: renameField,
  schema: renameSchema,
};
const UNCHANGED = " Nothing was changed.";

export async function rename(dir: string, kind: string, names: readonly string[], isDryRun: boolean): Promise<boolean> {
  const { model, diagnostics } = analyse(dir);
  if (diagnostics.hasErrors) {
    report({ diagnostics: diagnostics.all }, UNCHANGED);
    return false;
  }
  const edits = new Edits(model.projectDir);
  try {
    return await carryOut({ model, edits, specs: new SpecEditor(edits), notes: [] }, kind, names, isDryRun);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    process.stderr.write(`${printable(error.message)}${UNCHANGED}\n`);
    return false;
  }
}

async function carryOut(
  renaming: Renaming,
  kind: string,
  names: readonly string[],
  isDryRun: boolean,
): Promise<boolean> {
  const { model, edits, notes } = renaming;
  const [old, name] = names.slice(-2) as [string, string];
  if (old === name) throw new Refusal("The two names are the same.");
  const change = KINDS[kind]!(renaming, ...names);
  const after = modelAfter(renaming);
  const newErrors = (await import("./code.js")).changeCode(renaming, after, change, old, name);
  const printNotes = (all: readonly string[]): void =>
    print(all.length > 0 ? ["Check by hand:", ...Array.from(new Set(all), (note) => printable(`  ${note}`))] : []);
  if (isDryRun) {
    print(edits.describe().map(printable));
    printNotes(notes);
    print(["Nothing was written."]);
    return true;
  }

  let outcome: Awaited<ReturnType<typeof generate>> | undefined;
  // The code now imports the new names, so generated/ belongs to the change.
  const isDone = await edits
    .apply(async () => (outcome = await generate(model.projectDir)).model !== undefined)
    .catch((error: unknown) => {
      throw new Refusal(errorMessage(error).replace(/\.?$/, "."));
    });
  const checked = isDone ? await checkChangedHandlers(outcome!.model!, outcome!.created) : undefined;
  outcome!.diagnostics.push(...(checked?.warnings ?? []));
  report(outcome!, UNCHANGED);
  if (!isDone) return false;
  const shown = (file: string): string => shownPath(model.projectDir, file);
  print(Array.from(edits.moves, ([from, to]) => `Moved ${shown(from)} to ${shown(to)}`));
  print(edits.files.map((file) => `Changed ${shown(edits.moves.get(file) ?? file)}`));
  print((outcome!.created ?? []).map((file) => `Created ${file}`));
  printNotes([...notes, ...newErrors(), ...(checked?.note ? [checked.note] : [])]);
  print([`The ${kind} ${old} is now ${name}${kind === "schema" ? "" : ", and keeps its old name as an alias"}.`]);
  return true;
}

/** The model of the edited specs. It refuses if they have an error. */
function modelAfter({ model: { projectDir }, edits, specs: { anchors } }: Renaming): Model {
  const diagnostics = new Diagnostics();
  const specs = loadSpecs(projectDir, diagnostics);
  const own = specs.packages[0]!;
  const edited = edits.files.flatMap((file) => {
    const source = new SourceFile(file, shownPath(projectDir, file), edits.resultOf(file).replace(/\r\n?/g, "\n"));
    return (readYaml(source, diagnostics) ?? []) as Located<SpecDocument>[];
  });
  for (const document of edited) checkStructure(document, diagnostics);
  own.documents = [...own.documents.filter(({ origin }) => !edits.files.includes(origin.file.path)), ...edited];
  const model = buildModel(projectDir, specs, diagnostics);
  // The handler has not been moved yet.
  const isAwaited = (code: string): boolean =>
    edits.moves.size > 0 && (code === "missing-handler" || code === "missing-file");
  const [fault] = diagnostics.all.filter(({ severity, code }) => severity === "error" && !isAwaited(code));
  if (!fault) return model;
  const shared =
    anchors.size > 0
      ? ` The anchor &${[...anchors].join(" or &")} is shared with other places. Write it out in full first.`
      : "";
  throw new Refusal(
    `That would leave an error at ${fault.file}:${fault.line}: ${fault.message.replace(/([^.?])$/, "$1.")}${shared}`,
  );
}
