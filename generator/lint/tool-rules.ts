// A tool's names, words, hints and time.
import type { Hint, Slot } from "toolwright/internal/compiler";
import { shapesOf } from "../model/contracts.js";
import type { AnyEntry, Model, Tool } from "../model/model.js";
import { listedTools } from "../model/served.js";
import { SAFETY_HINTS } from "../model/tools.js";
import {
  ARGUMENT_NAME,
  CALL_SECONDS,
  DESCRIPTION_LENGTH,
  NAME_LENGTH,
  overruns,
  RENAMINGS,
  RESERVED_ARGUMENTS,
} from "./limits.js";
import { eachTool, type Finding, ofListedTools, quoted, type Rule } from "./rule.js";
import { placeOfArgument } from "./schema-parts.js";

const RENAME = 'and keep the old name under "aliases".';

function argumentsOf({ input }: AnyEntry): [name: string, slot: Slot][] {
  return shapesOf(input).flatMap((shape) => [...shape.fields]);
}

function nameLength({ name, at }: Tool, { server }: Model): Finding | undefined {
  const passed = NAME_LENGTH.filter((limit) => limit.spell(server.name, name).length > limit.most);
  if (passed.length === 0) return undefined;
  const excess = Math.max(...passed.map((limit) => limit.spell(server.name, name).length - limit.most));
  const problems = passed.map(({ most, consequence }) => `Past ${most}, ${consequence}.`).join(" ");
  return {
    at: at.key,
    isError: passed.some(({ isError }) => isError),
    message: `Hosts put the server's name before a tool's, and limit the two together. ${problems} Shorten this name or the server's by ${excess}.`,
  };
}

function nameCollisions(model: Model): Finding[] {
  const renamings = RENAMINGS.map((renaming) => ({ ...renaming, owners: new Map<string, string>() }));
  return eachTool(listedTools(model), ({ name, at }) => {
    const messages = renamings.flatMap(({ spell, problem, fix, owners }) => {
      const spelled = spell(model.server.name, name);
      const other = owners.get(spelled);
      owners.set(spelled, other ?? name);
      return other === undefined ? [] : `A host cannot tell this name from "${other}". ${problem} ${fix}, ${RENAME}`;
    });
    return messages.length > 0 ? { at: at.key, message: messages[0]! } : undefined;
  });
}

function undescribed(entry: AnyEntry): Finding | undefined {
  const isBlank = (text: unknown): boolean => typeof text !== "string" || text.trim() === "";
  if (isBlank(entry.description))
    return {
      at: entry.at.key,
      message: `Every host shows this ${entry.kind} by its name alone. Say what it is for in "description".`,
    };
  // A URI shows what its variables are for.
  const bare = (entry.kind === "resource" ? [] : argumentsOf(entry)).filter(
    ([, { shapes }]) => shapes.length > 0 && shapes.every((shape) => isBlank(shape.keyword("description"))),
  );
  if (bare.length === 0) return undefined;
  const message = `In every host, the model has to guess what to put in ${quoted(bare.map(([name]) => name))}. Give each argument a "description".`;
  return { at: placeOfArgument(entry, bare[0]![0]), message };
}

/** An include's words are its author's to mend, and no host refuses it for them. */
function missingDescriptions({ tools, resources, prompts }: Model): Finding[] {
  const isOwn = ({ owner }: AnyEntry): boolean => owner === undefined;
  return [
    ...eachTool(tools.filter(isOwn), undescribed),
    ...[...resources, ...prompts].filter(isOwn).flatMap((entry) => undescribed(entry) ?? []),
  ];
}

export const TOOL_RULES = {
  "missing-hint": ({ tools }) =>
    eachTool(tools, ({ at }) => {
      const written = at.at("hints").value as Hint[] | undefined;
      if (at.isBroken || written?.some((hint) => SAFETY_HINTS.includes(hint))) return undefined;
      const message =
        "This tool is treated as destructive. Give it one of the hints read-only, additive and destructive.";
      return { at: at.key, message };
    }),
  "missing-description": missingDescriptions,
  "name-characters": ofListedTools(({ name, at }) => {
    const problems = [
      name.includes(".") && "Claude Desktop, OpenAI's API and Cursor refuse a name with a dot.",
      !/^[A-Za-z_]/.test(name) && `Gemini's API refuses a name that starts with neither a letter nor "_".`,
    ].filter(Boolean);
    const better = name.replaceAll(".", "_").replace(/^(?=[^A-Za-z_])/, "tool_");
    return problems.length > 0
      ? { at: at.key, message: `${problems.join(" ")} Call it "${better}", ${RENAME}` }
      : undefined;
  }),
  "name-length": ofListedTools(nameLength),
  "name-collision": nameCollisions,
  "argument-name": ofListedTools((tool) => {
    const { most, pattern } = ARGUMENT_NAME;
    const names = argumentsOf(tool).map(([name]) => name);
    const refused = names.filter((name) => name.length > most || !pattern.test(name));
    if (refused.length === 0) return undefined;
    const message = `The Anthropic API fails every request over ${quoted(refused)}, and Claude Code drops the tool. Name an argument with at most ${most} letters, digits, "_", "." and "-".`;
    return { at: placeOfArgument(tool, refused[0]!), message };
  }),
  "reserved-argument": ofListedTools((tool) => {
    const [name] = argumentsOf(tool).find(([each]) => RESERVED_ARGUMENTS.has(each)) ?? [];
    if (name === undefined) return undefined;
    const message = `${RESERVED_ARGUMENTS.get(name)} puts an argument of its own in place of "${name}". Rename it, ${RENAME}`;
    return { at: placeOfArgument(tool, name), message };
  }),
  "description-length": ofListedTools(({ listing, at }) => {
    const { length } = listing.description as string;
    const problem = overruns(length, DESCRIPTION_LENGTH);
    const message = `The description has ${length} characters. ${problem} Keep the essentials, and move the rest to a prompt or a resource.`;
    return problem ? { at: at.at("description").key, message } : undefined;
  }),
  "long-timeout": ofListedTools(({ timeout, hints, at }) => {
    const seconds = typeof timeout === "object" ? timeout.otherwise : timeout;
    if (seconds === undefined || seconds < CALL_SECONDS || hints.includes("long-running")) return undefined;
    const message = `A call may take ${seconds} s, but Claude Desktop and opencode give up at about ${CALL_SECONDS}, so the model never gets the server's own answer. Allow less, or if the work needs it, add the hint long-running.`;
    return { at: at.at("timeout").key, message };
  }),
} satisfies Record<string, Rule>;
