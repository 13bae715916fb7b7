// A catalog.json, as far as a comparison reads it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import {
  errorCode,
  errorMessage,
  getOwn,
  type Hint,
  isObject,
  type JsonObject,
  type ListedPolicy,
  type SchemaObject,
  UsageError,
} from "toolwright/internal/compiler";
import type { Behavior } from "../../model/backends/behavior.js";
import { SESSION_ARGUMENT } from "../../model/tool-listing.js";

export interface Named extends JsonObject {
  name: string;
  group?: string;
}

export interface Entry extends Named {
  scopes?: string[];
  _meta?: JsonObject;
  /** Of a resource or a prompt. */
  checkedInput?: SchemaObject;
}

export interface ToolEntry extends Entry {
  hints: Hint[];
  inputSchema: SchemaObject;
  outputSchema?: SchemaObject;
  guardedInput?: SchemaObject;
  aliases?: string[];
  fieldAliases?: Record<string, string>;
  allowDash?: string[];
  identity?: string[];
  sandbox?: ListedPolicy[];
  /** Absent from a catalog of 0.1.0. */
  backend?: { kind: string } & Partial<Behavior>;
  cli?: string;
  timeout?: number | { field: string; otherwise?: number };
  task?: { required?: boolean; start?: unknown };
}

export interface PromptEntry extends Entry {
  arguments: { name: string; required: boolean }[];
}

export interface GroupEntry extends Named {
  enabled: boolean;
  requires: string[];
}

export interface SettingEntry extends Named {
  schema: SchemaObject;
  required: boolean;
}

export interface Catalog {
  server: Named;
  groups: GroupEntry[];
  settings: SettingEntry[];
  tools: ToolEntry[];
  resources: Entry[];
  prompts: PromptEntry[];
}

const COMMITTED = "generated/catalog.json";
/** How 0.1.0 described the argument that the compiler adds. A change to it is none of the author's. */
const FORMER_SESSION_WORDS = "A session handle from an earlier result, if you were given one.";
const LISTS: Record<string, Record<string, (value: unknown) => boolean>> = {
  groups: { requires: Array.isArray },
  settings: { schema: isObject },
  tools: { hints: Array.isArray, inputSchema: isObject },
  resources: {},
  prompts: { arguments: Array.isArray },
};

/** From a file, or else from what was committed at that point of the project's history. */
export function readEarlier(dir: string, against: string): Catalog {
  const isFile = fs.statSync(against, { throwIfNoEntry: false })?.isFile();
  if (!isFile && against.endsWith(".json")) throw new UsageError(`The file ${against} does not exist.`);
  const text = isFile ? fs.readFileSync(against, "utf8") : committedAt(dir, against);
  const fault = (cause: string): UsageError =>
    new UsageError(
      `${isFile ? against : `${COMMITTED} at ${against}`} is not a catalog that "toolwright generate" wrote: ${cause}.`,
    );
  let catalog: unknown;
  try {
    catalog = JSON.parse(text.trimStart(), (key, value: unknown) =>
      key === "session" && getOwn(value, "description") === FORMER_SESSION_WORDS ? SESSION_ARGUMENT : value,
    );
  } catch (error) {
    throw fault(errorMessage(error));
  }
  if (getOwn(catalog, "format") !== 1 || !isObject(getOwn(catalog, "server")))
    throw fault('it lacks "format": 1 or "server"');
  for (const [list, members] of Object.entries(LISTS)) {
    const entries = getOwn(catalog, list);
    const isSound = (entry: unknown): boolean =>
      typeof getOwn(entry, "name") === "string" &&
      Object.entries(members).every(([key, test]) => test(getOwn(entry, key)));
    if (!Array.isArray(entries) || !entries.every(isSound)) throw fault(`its "${list}" are missing or malformed`);
  }
  return catalog as Catalog;
}

function committedAt(dir: string, ref: string): string {
  const git = (failure: string, ...args: string[]): string => {
    try {
      return execFileSync("git", ["-C", dir, ...args], { encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
    } catch (error) {
      if (errorCode(error) === "ENOENT") throw new UsageError(`"${ref}" is not a file, and git is not installed.`);
      throw new UsageError(`${failure}\n${(error as { stderr?: string }).stderr ?? ""}`.trim());
    }
  };
  const unknown = `"${ref}" is neither a file nor a commit of the project's repository. A shallow clone must fetch it first.`;
  const commit = git(unknown, "rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`).trim();
  return git(`${COMMITTED} was not committed at ${ref}.`, "cat-file", "blob", `${commit}:./${COMMITTED}`);
}
