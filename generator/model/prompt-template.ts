import Handlebars from "handlebars";
import { didYouMean, errorMessage } from "toolwright/internal/compiler";

export interface TemplateFault {
  offset: number;
  length: number;
  message: string;
}

/** Inside these, names are those of another value. */
const SCOPING_HELPERS = new Set(["each", "with"]);
const HELPERS = new Set([...SCOPING_HELPERS, "if", "unless", "lookup"]);

/** Precompiles a template, and finds the names in it that are no arguments. With no `names`, that is skipped. */
export function compileTemplate(
  text: string,
  names: readonly string[] | undefined,
): { precompiled: string; faults: TemplateFault[] } {
  try {
    const finder = new NameFinder(text, names);
    finder.accept(Handlebars.parse(text));
    const precompiled = Handlebars.precompile(text, {
      noEscape: true,
      knownHelpersOnly: true,
      knownHelpers: { log: false },
    });
    return { precompiled: precompiled as string, faults: finder.faults };
  } catch (error) {
    return { precompiled: "", faults: [templateFault(text, error)] };
  }
}

export function templateFault(text: string, error: unknown): TemplateFault {
  const lines = errorMessage(error).split("\n");
  const line = (error as { lineNumber?: number }).lineNumber ?? Number(/line (\d+)/.exec(lines[0]!)?.[1] ?? 1);
  const cause =
    lines.length > 1
      ? `${lines[0]} near ${JSON.stringify(lines[1])}`
      : lines[0]!.replace(/^You specified knownHelpersOnly, but used the /, "");
  return {
    offset: offsetOf(text, line, 0),
    length: 1,
    message: `The template does not compile: ${cause}. For plain braces, write \\{{.`,
  };
}

function offsetOf(text: string, line: number, column: number): number {
  return text
    .split("\n")
    .slice(0, line - 1)
    .reduce((offset, each) => offset + each.length + 1, column);
}

class NameFinder extends Handlebars.Visitor {
  readonly faults: TemplateFault[] = [];

  constructor(
    private readonly text: string,
    private readonly names: readonly string[] | undefined,
  ) {
    super();
  }

  override BlockStatement(block: hbs.AST.BlockStatement): void {
    const isScoping = SCOPING_HELPERS.has(block.path.original) || !HELPERS.has(block.path.original);
    for (const part of [block.path, ...block.params, isScoping ? undefined : block.program, block.inverse])
      if (part) this.accept(part);
  }

  override MustacheStatement(mustache: hbs.AST.MustacheStatement): void {
    const { original } = mustache.path as hbs.AST.PathExpression;
    if (HELPERS.has(original) && mustache.params.length === 0) {
      this.#add(
        mustache.loc,
        1,
        `"${original}" is a helper of Handlebars. For an argument of that name, write {{this.${original}}}.`,
      );
    }
    super.MustacheStatement(mustache);
  }

  override PathExpression({ parts: [name], data, original, loc }: hbs.AST.PathExpression): void {
    if (!this.names || data || name === undefined || HELPERS.has(original) || this.names.includes(name)) return;
    this.#add(loc, original.length, `"${name}" is not an argument of this prompt.${didYouMean(name, this.names)}`);
  }

  override PartialStatement({ loc }: hbs.AST.PartialStatement): void {
    this.#add(loc, 1, "A prompt's template cannot use partials.");
  }

  #add({ start }: hbs.AST.SourceLocation, length: number, message: string): void {
    this.faults.push({ offset: offsetOf(this.text, start.line, start.column), length, message });
  }
}
