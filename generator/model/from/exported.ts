// What an export of a TypeScript file gives as a schema.
import path from "node:path";
import { didYouMean, isInside, toPosix } from "toolwright/internal/compiler";
import type { ts } from "ts-morph";
import { noteInput } from "../../shared/inputs.js";
import { shownPath } from "../../spec/source-file.js";
import { loadTsMorph } from "../../typescript/library.js";
import { exportOf, openProject, placeOfNode, placeOfSpan, readConfig } from "../../typescript/project.js";
import { schemaOfType, Unfit } from "../../typescript/type-schema.js";
import { type Derived, NotDerived } from "./derived.js";

/** The types of one file. It is read once, however many schemas name it. */
export class ExportedTypes {
  readonly files: string[];
  readonly #program: ts.Program;

  constructor(
    private readonly projectDir: string,
    private readonly file: string,
  ) {
    const config = readConfig(path.dirname(file));
    // Without these, the checker drops `null`, and orders a union by what else it has been asked.
    const options = { ...config.options, strictNullChecks: true, stableTypeOrdering: true };
    this.#program = openProject(projectDir, [file], [], { ...config, options }).getProgram().compilerObject;
    const sources = this.#program.getSourceFiles().map(({ fileName }) => fileName);
    const isPlatform = (source: string): boolean => /\/(typescript\/lib|@types\/node|undici-types)\//.test(source);
    this.files = [...config.read, ...sources.filter((source) => !isPlatform(source))].map((each) => path.resolve(each));
    this.files.forEach(noteInput);
  }

  /** Undefined if the export is a value, whose schema only running it can give. Throws `NotDerived`. */
  schemaOf(name: string): Derived | undefined {
    const { SymbolFlags, flattenDiagnosticMessageText } = loadTsMorph().ts;
    const { projectDir } = this;
    const checker = this.#program.getTypeChecker();
    const source = this.#program.getSourceFile(toPosix(this.file))!;
    const shown = shownPath(projectDir, this.file);
    const isOwn = ({ fileName }: ts.SourceFile): boolean => !fileName.includes("/node_modules/");
    const [fault] = this.#program
      .getSourceFiles()
      .filter(isOwn)
      .flatMap((each) => this.#program.getSyntacticDiagnostics(each));
    if (fault) {
      const message = `The code does not parse: ${flattenDiagnosticMessageText(fault.messageText, " ")}`;
      throw new NotDerived("bad-file", message, placeOfSpan(projectDir, fault.file, fault.start, fault.length));
    }
    const symbol = exportOf(checker, source, name);
    if (!symbol?.declarations) {
      const module = checker.getSymbolAtLocation(source);
      const names = module ? checker.getExportsOfModule(module).map((each) => each.name) : [];
      const others = names.length > 0 ? ` It exports: ${names.join(", ")}.` : "";
      const problem =
        name === "default"
          ? `has no default export. Name one as file.ts#Name.${others}`
          : `does not export "${name}".${didYouMean(name, names) || others}`;
      throw new NotDerived("missing-export", `${shown} ${problem}`);
    }
    // A schema often shares its name with the type that is inferred from it, and says more.
    const isSchema = symbol.flags & SymbolFlags.Variable && checker.getTypeOfSymbol(symbol).getProperty("~standard");
    if (isSchema || !(symbol.flags & SymbolFlags.Type)) return undefined;
    const isGenerated = ({ fileName }: ts.SourceFile): boolean =>
      isInside(path.join(projectDir, "generated"), path.resolve(fileName));
    try {
      return { schema: schemaOfType(this.#program, symbol, name, isGenerated), files: this.files };
    } catch (error) {
      if (!(error instanceof Unfit)) throw error;
      throw new NotDerived("bad-type", error.message, error.node && placeOfNode(projectDir, error.node));
    }
  }
}
