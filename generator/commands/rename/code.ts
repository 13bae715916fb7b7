// Carries a rename into the project's code, and finds what that leaves broken. Importing this loads ts-morph.
import fs from "node:fs";
import path from "node:path";
import { toPosix } from "toolwright/internal/compiler";
import { ts } from "ts-morph";
import { methodName } from "../../emit/client-module.js";
import { TYPE_ENDINGS } from "../../model/entries.js";
import { type AnyEntry, entriesOf, type Model } from "../../model/model.js";
import { isFolder, listFiles, shownPath } from "../../spec/source-file.js";
import { openProject, readConfig } from "../../typescript/project.js";
import { CodeEditor } from "./code-editor.js";
import type { CodeChange, Renaming } from "./renaming.js";

const BUILT = ["generated", "dist", "node_modules"];

/** Gives a function that, once all is written, lists the type errors that are new. */
export function changeCode(
  renaming: Renaming,
  after: Model,
  change: CodeChange,
  old: string,
  name: string,
): () => string[] {
  const { model, edits } = renaming;
  const { projectDir } = model;
  const files = sourcesOf(model);
  const editor = new CodeEditor(renaming, files);
  const successors = new Map(entriesOf(after).map((entry) => [`${entry.kind} ${entry.name}`, entry]));
  const pairs = entriesOf(model).map((entry): [AnyEntry, AnyEntry] => [
    entry,
    successors.get(`${entry.kind} ${entry.name}`) ?? successors.get(`tool ${name}`)!,
  ]);
  editor.renameTypes(typeNames(model, after, pairs, old, name));
  const moves = new Map(edits.moves);
  const moduleOf = ({ slug }: AnyEntry): string => path.join(projectDir, `generated/${slug}.ts`);
  for (const [was, is] of pairs) {
    if (was.kind === "tool" && is.kind === "tool" && was.identifier !== is.identifier)
      editor.renameMethod(methodName(was), methodName(is));
    if (was.slug !== is.slug) moves.set(moduleOf(was), moduleOf(is));
  }
  editor.followMoves(moves);
  change(editor, after);

  const mentions = (file: string): boolean => editor.program.getSourceFile(toPosix(file))?.text.includes(old) ?? false;
  const watched = files.filter((file) => edits.files.includes(file) || mentions(file));
  const before = watched.map((file) => new Set(errorsIn(editor.program, file).map(({ key }) => key)));
  return () => {
    const moved = watched.map((file) => edits.moves.get(file) ?? file);
    const program = moved.length > 0 ? openProject(projectDir, moved).getProgram().compilerObject : undefined;
    return moved.flatMap((file, index) =>
      errorsIn(program!, file)
        .filter(({ key }) => !before[index]!.has(key))
        .map(({ line, text }) => `${shownPath(projectDir, file)}:${line} has a new type error: ${text}`),
    );
  };
}

/** Tests and scripts count too, though a tsconfig.json often leaves them out. */
function sourcesOf({ projectDir, code }: Model): string[] {
  const { outDir } = readConfig(projectDir).options;
  const isBuilt = (file: string): boolean =>
    BUILT.includes(path.basename(file)) || (outDir !== undefined && path.resolve(outDir) === file);
  const all = fs
    .readdirSync(projectDir)
    .filter((name) => !name.startsWith("."))
    .map((name) => path.join(projectDir, name))
    .filter((file) => !isBuilt(file))
    .flatMap((file) => (isFolder(file) ? listFiles(file) : file));
  const named = code.filter(({ isIncluded }) => !isIncluded).map(({ file }) => file);
  return [...new Set([...all, ...named])].filter((file) => /\.[cm]?[jt]sx?$/.test(file) && fs.existsSync(file));
}

/** A rename may also free or take an identifier that another name has yielded. */
function typeNames(
  before: Model,
  after: Model,
  pairs: readonly [AnyEntry, AnyEntry][],
  old: string,
  name: string,
): Map<string, string> {
  const names = new Map<string, string>();
  const add = (was: string, is: string | undefined, endings = ["", "WithDefaults"]): void => {
    for (const ending of is === undefined || was === is ? [] : endings) names.set(was + ending, is + ending);
  };
  for (const [was, is] of pairs) {
    add(was.identifier, is.identifier, TYPE_ENDINGS);
    const owned = after.definitions.ownedBy(is.identifier);
    for (const [index, { identifier }] of before.definitions.ownedBy(was.identifier).entries())
      add(identifier, owned[index]?.identifier);
  }
  const [olds, news] = [before, after].map(
    ({ definitions }) => new Map(definitions.ownedBy(undefined).map(({ key, identifier }) => [key, identifier])),
  );
  for (const [key, identifier] of olds!) {
    // The parts of a schema with `from` are named after it.
    const isPart = !news!.has(key) && olds!.has(old) && identifier.startsWith(olds!.get(old)!);
    add(identifier, isPart ? news!.get(name) + identifier.slice(olds!.get(old)!.length) : news!.get(key));
  }
  return names;
}

/** A rename adds no line to code, so an error that was there before has the same key. */
function errorsIn(program: ts.Program, file: string): { key: string; line: number; text: string }[] {
  const source = program.getSourceFile(toPosix(file));
  return (source ? program.getSemanticDiagnostics(source) : []).map(({ code, start = 0, messageText }) => {
    const line = source!.getLineAndCharacterOfPosition(start).line + 1;
    return { key: `${line} ${code}`, line, text: ts.flattenDiagnosticMessageText(messageText, "\n").split("\n")[0]! };
  });
}
