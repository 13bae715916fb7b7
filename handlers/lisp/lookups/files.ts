// The files that one lookup reads, each read and parsed once.
import type { Node } from "toolwright/parsers/lisp";
import { type ReadOnlyWorkspace, ToolError } from "toolwright/runtime";
import { type Address, Addresses } from "../source/addresses.js";
import { type Definition, mayHaveTooManyForms, packageAt } from "../source/definitions.js";
import { readSource, type Source } from "../source/source-file.js";
import { findEditable } from "../source/trouble.js";
import type { Spelling } from "./symbols.js";

export class LispFile {
  #addresses: Addresses | undefined;
  #packageChanges: Definition[] | undefined;

  constructor(readonly source: Source) {
    // One with too many forms must fail as it is opened, which costs a lookup only that file.
    if (mayHaveTooManyForms(source.text)) this.#addresses = new Addresses(source);
  }

  get #index(): Addresses {
    return (this.#addresses ??= new Addresses(this.source));
  }

  get definitions(): readonly Definition[] {
    return this.#index.definitions;
  }

  lineOf({ form }: Definition): number {
    return this.source.lines.lineAt(form.start);
  }

  /** The top-level forms that start on a line, and the definitions that they wrap. */
  definitionsOn(line: number | null): Definition[] {
    return this.definitions.filter((each) => !each.isInactive && this.lineOf(each.wrapper ?? each) === line);
  }

  /** The innermost form with an address that holds a node. */
  definitionAround({ start }: Node): Definition | undefined {
    return this.definitions.findLast(({ whole }) => whole.start <= start && start < whole.end);
  }

  spellingOf(node: Node): Spelling {
    this.#packageChanges ??= this.definitions.filter(({ type }) => type === "in-package");
    const fallback = this.source.origin.file.endsWith(".asd") ? "ASDF-USER" : "CL-USER";
    return { text: node.token, package: packageAt(this.#packageChanges, node.start) ?? fallback };
  }

  /** Undefined if the editor would refuse the form. */
  addressOf(definition: Definition): Address | undefined {
    const address = this.#index.of(definition);
    if (this.source.tree.problems.length === 0) return address;
    try {
      findEditable(this.source, address);
      return address;
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      return undefined;
    }
  }
}

export class LispFiles {
  readonly #opened = new Map<string, Promise<LispFile | undefined>>();

  constructor(private readonly workspace: ReadOnlyWorkspace) {}

  /** Undefined for a file that is gone, is no text, is too large, or lies where the workspace may not read. */
  open(path: string): Promise<LispFile | undefined> {
    if (!this.#opened.has(path)) this.#opened.set(path, this.#read(path));
    return this.#opened.get(path)!;
  }

  async #read(path: string): Promise<LispFile | undefined> {
    try {
      return new LispFile(await readSource(this.workspace, path));
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      return undefined;
    }
  }
}
