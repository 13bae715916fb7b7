// The served tools as commands, and which one a line of words means.
import type { Catalog } from "../../core/catalog.js";
import type { CommandEntry, RoutePart, ServerDefinition, ToolEntry } from "../../contract/definition.js";
import { UsageError } from "../../contract/errors.js";
import { didYouMean } from "../../contract/suggest.js";
import { Slot } from "../../contract/schema/shape.js";

export interface Field {
  name: string;
  slot: Slot;
  isRequired: boolean;
}

export interface Command extends CommandEntry {
  tool: ToolEntry;
  fields: Field[];
}

export interface Match {
  command: Command;
  /** The route that was used. A tool's name is a route of one word. */
  route: readonly RoutePart[];
  /** How many words reach to the route's last fixed word. */
  length: number;
}

export function fieldsOf(slot: Slot): Field[] {
  const names = new Set(slot.shapes.flatMap((shape) => [...shape.fields.keys()]));
  return Array.from(names, (name) => ({
    name,
    slot: slot.shapes.find((shape) => shape.fields.has(name))!.field(name),
    isRequired: slot.shapes.every((shape) => shape.required.has(name)),
  }));
}

export function routesOf({ name, route }: CommandEntry): (readonly RoutePart[])[] {
  return route ? [route, [name]] : [[name]];
}

/** Whether the words could be the start of the route. */
export function leadsTo(words: readonly string[], route: readonly RoutePart[]): boolean {
  return words.every((word, index) =>
    typeof route[index] === "string" ? route[index] === word : index < route.length && !word.startsWith("--"),
  );
}

export class Commands {
  readonly served: Command[];

  private constructor(
    private readonly all: readonly CommandEntry[],
    readonly catalog: Catalog,
  ) {
    this.served = all.flatMap((entry) => {
      const tool = catalog.tools.get(entry.name);
      if (!tool) return [];
      const added = tool.hints.includes("read-only") && catalog.isReadOnly ? undefined : entry.outputFile;
      return { ...entry, tool, fields: [...fieldsOf(Slot.of(entry.input)), ...(added ? [OUTPUT_FILE] : [])] };
    });
  }

  static async load(definition: ServerDefinition, catalog: Catalog): Promise<Commands> {
    return new Commands((await definition.commands()).default.tools, catalog);
  }

  /** Of the routes that fit, the one whose fixed words come earliest and last longest. */
  find(words: readonly string[]): Match | undefined {
    const matches = this.served.flatMap((command) =>
      [...routesOf(command), ...(command.tool.aliases ?? []).map((alias) => [alias])].flatMap((route) =>
        fits(words, route) ? { command, route, length: fixedLength(route) } : [],
      ),
    );
    const rank = ({ route }: Match): string =>
      route
        .slice(0, fixedLength(route))
        .map((part) => (typeof part === "string" ? "2" : "1"))
        .join("");
    const bare = ({ route }: Match): number =>
      Math.abs(route.length - words.filter((word) => !word.startsWith("-")).length);
    return matches.toSorted((a, b) => Number(rank(a) < rank(b)) - Number(rank(a) > rank(b)) || bare(a) - bare(b))[0];
  }

  /** The commands whose routes go on from these words. */
  under(words: readonly string[]): Command[] {
    return this.served.filter(
      ({ route }) => route !== undefined && route.length > words.length && leadsTo(words, route),
    );
  }

  /** Says why the words mean no served command. */
  unknown(words: readonly string[]): UsageError {
    const off = this.all.find((entry) => routesOf(entry).some((route) => fits(words, route)));
    if (off) return new UsageError(`"${off.name}" is off: ${this.catalog.whyOff(off.name)}`);
    let known = 0;
    while (known < words.length - 1 && this.under(words.slice(0, known + 1)).length > 0) known++;
    const routes = this.served.flatMap(routesOf).filter((route) => leadsTo(words.slice(0, known), route));
    const choices = [
      ...routes.map((route) => route[known]).filter((part) => typeof part === "string"),
      ...(known === 0 ? ["mcp"] : []),
    ];
    return new UsageError(
      `Unknown command "${words.slice(0, known + 1).join(" ")}".${didYouMean(words[known] ?? "", choices) || " See --help."}`,
    );
  }
}

const OUTPUT_FILE: Field = {
  name: "outputFile",
  slot: Slot.of({ type: "string", description: "A workspace file to save the result in." }),
  isRequired: false,
};

function fixedLength(route: readonly RoutePart[]): number {
  return route.findLastIndex((part) => typeof part === "string") + 1;
}

function fits(words: readonly string[], route: readonly RoutePart[]): boolean {
  return words.length >= fixedLength(route) && leadsTo(words.slice(0, fixedLength(route)), route);
}
