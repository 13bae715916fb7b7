import { didYouMean } from "toolwright/internal/compiler";
import type { Model, Tool } from "../../model/model.js";
import type { Located } from "../../spec/located.js";
import type { CodeEditor } from "./code-editor.js";
import { type Edits, Refusal } from "./edits.js";
import type { SpecEditor } from "./spec-editor.js";

/** One rename, as it is worked out. Nothing is written meanwhile. */
export interface Renaming {
  model: Model;
  edits: Edits;
  specs: SpecEditor;
  /** What the author has to look at. */
  notes: string[];
}

/** The part of a rename that needs TypeScript, for when the specs are known to be sound. */
export type CodeChange = (code: CodeEditor, after: Model) => void;

export function ownTool({ tools }: Model, name: string): Tool {
  const tool = tools.find((each) => each.name === name);
  const successor = tools.find(({ aliases }) => aliases.includes(name));
  if (!tool && successor) throw new Refusal(`"${name}" is an alias of the tool ${successor.name}.`);
  if (!tool)
    throw new Refusal(
      `"${name}" is not a tool.${didYouMean(
        name,
        tools.map((each) => each.name),
      )}`,
    );
  if (tool.owner !== undefined)
    throw new Refusal(`The tool ${name} comes from ${tool.source}. Rename it there, or give the include a "prefix".`);
  return tool;
}

/** The calls of a tool that examples make `before` their own. */
export function earlierCalls({ tools }: Model, { name }: Tool): Located[] {
  const examples = tools.flatMap(({ at, owner }) =>
    owner === undefined ? (at.at("examples").items() as Located[]) : [],
  );
  return examples
    .flatMap((example) => example.at("before").items() as Located[])
    .filter((call) => call.at("tool").value === name);
}

export function literally(text: string): string {
  return text.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&");
}
