// The author's TypeScript, as the checker sees it.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { decodeText, toPosix } from "toolwright/internal/compiler";
import type { Project, ts } from "ts-morph";
import type { OutputFile } from "../shared/files.js";
import { PACKAGE_ROOT, readPackageFile } from "../shared/package-root.js";
import { type Place, shownPath, SourceFile } from "../spec/source-file.js";
import { loadTsMorph } from "./library.js";

/** What `init` writes, but for the types of a browser, which take long to read. */
const DEFAULTS = { target: "es2023", lib: ["es2023", "esnext.disposable"], strict: true };

export interface Config {
  options: ts.CompilerOptions;
  /** The sources that it includes. */
  fileNames: string[];
  /** The file, and those that it extends. */
  read: string[];
}

/** The nearest tsconfig.json, as for the bundler. What is wrong in it is for `tsc` to report. */
export function readConfig(folder: string): Config {
  const { ts } = loadTsMorph();
  const file = ts.findConfigFile(toPosix(folder), fs.existsSync);
  if (!file) return { options: ts.convertCompilerOptionsFromJson(DEFAULTS, folder).options, fileNames: [], read: [] };
  const source = ts.readJsonConfigFile(file, (each) => decodeText(fs.readFileSync(each)));
  const { options, fileNames } = ts.parseJsonSourceFileConfigFileContent(source, ts.sys, path.dirname(file), {}, file);
  return { options, fileNames, read: [file, ...(source.extendedSourceFiles ?? [])] };
}

/** `unwritten` files take the place of what is on disk. Nothing is ever saved. */
export function openProject(
  projectDir: string,
  roots: readonly string[],
  unwritten: readonly OutputFile[] = [],
  { options, fileNames }: Config = readConfig(projectDir),
): Project {
  const { Project, ts } = loadTsMorph();
  const project = new Project({
    compilerOptions: {
      ...options,
      // Imports are found as the bundler finds them, and `toolwright` is this compiler, whatever is installed.
      module: ts.ModuleKind.Preserve,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      paths: { ...options.paths, ...ownEntries() },
      pathsBasePath: options.pathsBasePath ?? projectDir,
      allowJs: true,
      maxNodeModuleJsDepth: 0,
      skipLibCheck: true,
      noEmit: true,
    },
  });
  const code = unwritten.filter((file) => /\.[cm]?[jt]s$/.test(file.path));
  for (const file of code) project.createSourceFile(path.join(projectDir, file.path), file.text, { overwrite: true });
  const ambient = fileNames.filter((file) => /\.d\.[cm]?ts$/.test(file));
  for (const file of [...roots, ...ambient, nodeTypes(projectDir)]) project.addSourceFileAtPathIfExists(file);
  return project;
}

function ownEntries(): Record<string, string[]> {
  const { exports } = JSON.parse(readPackageFile("package.json")) as { exports: Record<string, string> };
  const modules = Object.entries(exports).filter(([, built]) => built.endsWith(".js"));
  return Object.fromEntries(
    modules.map(([entry, built]) => [
      `toolwright${entry.slice(1)}`,
      [toPosix(path.join(PACKAGE_ROOT, built.replace(/\.js$/, ".d.ts")))],
    ]),
  );
}

function nodeTypes(projectDir: string): string {
  const paths = [projectDir, PACKAGE_ROOT];
  const manifest = createRequire(import.meta.url).resolve("@types/node/package.json", { paths });
  return path.join(path.dirname(manifest), "index.d.ts");
}

export function placeOfNode(projectDir: string, node: ts.Node): Place {
  return placeOfSpan(projectDir, node.getSourceFile(), node.getStart(), node.getWidth());
}

export function placeOfSpan(projectDir: string, source: ts.SourceFile, start: number, length: number): Place {
  const { line, character } = source.getLineAndCharacterOfPosition(start);
  const text = source.text.slice(start - character, source.getLineEndOfPosition(start));
  const file = new SourceFile(source.fileName, shownPath(projectDir, source.fileName), text.trimEnd());
  return { ...file.placeAt(character, character + length), line: line + 1 };
}

/** The symbol that a module exports under a name, past any re-export. */
export function exportOf(checker: ts.TypeChecker, source: ts.SourceFile, name: string): ts.Symbol | undefined {
  const { ts } = loadTsMorph();
  // The checker gives no symbol for a CommonJS file, though it has one.
  const module = checker.getSymbolAtLocation(source) ?? (source as { symbol?: ts.Symbol }).symbol;
  const whole = module?.exports?.get(ts.InternalSymbolName.ExportEquals);
  const symbol =
    module &&
    (checker.tryGetMemberInModuleExports(name, module) ??
      (whole && (name === "default" ? whole : checker.getTypeOfSymbol(whole).getProperty(name))));
  return symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}
