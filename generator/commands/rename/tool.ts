import fs from "node:fs";
import path from "node:path";
import type { Located } from "../../spec/located.js";
import { shownPath } from "../../spec/source-file.js";
import { Refusal } from "./edits.js";
import { type CodeChange, earlierCalls, literally, ownTool, type Renaming } from "./renaming.js";

export function renameTool(renaming: Renaming, old: string, name: string): CodeChange {
  const { model, specs, notes } = renaming;
  const tool = ownTool(model, old);
  if (!/^[\w.-]{1,128}$/.test(name))
    throw new Refusal(`"${name}" cannot be a tool's name. Use up to 128 letters, digits, _, - and .`);
  const holder = model.tools.find((each) => each.name === name || (each !== tool && each.aliases.includes(name)));
  if (holder)
    throw new Refusal(`The name "${name}" is taken${holder.name === name ? "" : `, as an alias of ${holder.name}`}.`);
  specs.renameKey(tool.at, name);
  specs.addAlias(tool.at, old, name);
  for (const call of earlierCalls(model, tool)) specs.setText(call.at("tool"), name);
  if (tool.at.at("worker").value !== undefined)
    notes.push(`The worker now gets the method "${name}". Its program has to know that name.`);
  // A file that `handler` names has a name of its own.
  if (tool.backend.kind === "code" && tool.at.at("handler").value === undefined)
    moveHandler(renaming, tool.backend.code.file, name);
  return (code) => code.renameToolName(old, name);
}

function moveHandler({ model, edits, specs }: Renaming, file: string, name: string): void {
  const target = path.join(path.dirname(file), `${name}.ts`);
  const names = fs.existsSync(path.dirname(file)) ? fs.readdirSync(path.dirname(file)) : [];
  // Where case is ignored, the file may be in its own way.
  const other = names.find((each) => each !== path.basename(file) && each.toLowerCase() === `${name}.ts`.toLowerCase());
  if (other)
    throw new Refusal(
      `${shownPath(model.projectDir, path.join(path.dirname(file), other))} is in the way of the handler.`,
    );
  if (!fs.existsSync(file)) return;
  edits.moves.set(file, target);
  const written: Located[] = [
    ...model.code.filter(({ isIncluded }) => !isIncluded).map(({ at }) => at),
    ...model.definitions.ownedBy(undefined).map(({ at }) => at.at("from")),
  ];
  const ending = new RegExp(`${literally(path.basename(file))}(?=(#[\\w$]+)?["']?$)`, "g");
  for (const at of written)
    if (typeof at.value === "string" && at.resolve(at.value.split("#")[0]!) === file)
      specs.replaceIn(at, ending, `${name}.ts`);
}
