// `mcp install` and `mcp uninstall`.
import fs from "node:fs";
import path from "node:path";
import util from "node:util";
import { Catalog } from "../../core/catalog.js";
import type { ServerDefinition } from "../../contract/definition.js";
import { errorMessage, UsageError } from "../../contract/errors.js";
import { getOwn, isObject, type JsonObject } from "../../contract/json.js";
import { didYouMean } from "../../contract/suggest.js";
import { writeAtomically } from "../../sandbox/atomic-write.js";
import { explainFileError } from "../../sandbox/file-errors.js";
import { realPath } from "../../sandbox/real-path.js";
import { type CommandLine, type Flag, parseCommandLine } from "../flags.js";
import { serverOptions, startOptions } from "../options.js";
import { CLIENT_NAMES, CLIENTS, type Client, firstPresent } from "../../system/clients.js";
import { entryName } from "../../system/entry-name.js";
import type { Editor } from "./editor.js";
import { type Entry, entryFor } from "./entry.js";
import { jsonEditor } from "./json-editor.js";
import { tomlEditor } from "./toml-editor.js";

const OWN_FLAGS: Flag[] = [
  { name: "scope", value: "project|user", help: "" },
  { name: "dry-run", help: "" },
  { name: "plain", help: "" },
];

/** Resolves with what to tell the person. */
export async function install(
  definition: ServerDefinition,
  isAdding: boolean,
  outer: CommandLine,
  serverFlags: readonly Flag[],
): Promise<string> {
  if (outer.flags.size + outer.settings.size > 0) throw new UsageError("The server's flags go last, after --.");
  const { flags, words, rest } = parseCommandLine(outer.rest, OWN_FLAGS);
  const client = CLIENTS.get(words[0] ?? "");
  if (!client || words.length > 1)
    throw new UsageError(
      `Name one client: ${CLIENT_NAMES.join(", ")}.${client ? "" : didYouMean(words[0] ?? "", CLIENT_NAMES)}`,
    );
  const scope = flags.get("scope")?.at(-1) ?? (client.project ? "project" : "user");
  const file = fileOf(client, words[0]!, scope);
  const name = entryName(definition);
  const entry =
    isAdding &&
    entryFor(definition, {
      clientName: words[0]!,
      client,
      isOfProject: scope === "project",
      isPlain: flags.has("plain"),
      words: checkedFlags(definition, rest.slice(1), serverFlags),
      known: serverFlags,
    });

  const editor = await (file.endsWith(".toml") ? tomlEditor() : jsonEditor());
  const { before, after, oldEntry } = edit(file, editor, client.key, name, entry || undefined);
  if (before === after)
    return `${file} ${isAdding ? "has" : "does not have"} "${name}"${isAdding ? " already" : ""}.\n`;
  const dropped = entry ? droppedFlags(oldEntry, entry) : [];
  if (flags.has("dry-run")) {
    // The rest of the file may hold other servers' secrets.
    return entry
      ? `Would set in ${file}:\n${editor.set("", client.key, name, entry.members({}))}${dropped.map((line) => `${line}\n`).join("")}`
      : `Would remove "${name}" from ${file}.\n`;
  }
  await save(file, after).catch((error: unknown) => {
    throw explainFileError(error, file);
  });
  if (!entry) return `Removed "${name}" from ${file}.\n`;
  return [`Added "${name}" to ${file}. Restart the client.`, ...dropped, ...entry.advice, ""].join("\n");
}

/** The flags are replaced as a whole, and one such as --read-only must not go unseen. */
function droppedFlags(old: unknown, entry: Entry): string[] {
  const flagsOf = (members: unknown): string[] =>
    [getOwn(members, "command"), getOwn(members, "args")]
      .flat()
      .flatMap((word) => (typeof word === "string" && word.startsWith("--") ? word.split("=")[0]! : []));
  const kept = flagsOf(entry.members({}));
  const dropped = new Set(flagsOf(old).filter((flag) => !kept.includes(flag)));
  if (dropped.size === 0) return [];
  return [`This drops the entry's earlier ${[...dropped].join(", ")}. To keep a flag, give it again after --.`];
}

async function save(file: string, text: string): Promise<void> {
  if (text === "" && !fs.lstatSync(file).isSymbolicLink()) fs.rmSync(file);
  else await writeAtomically(await realPath(file), text === "" && !file.endsWith(".toml") ? "{}\n" : text);
}

function fileOf(client: Client, name: string, scope: string): string {
  if (scope === "user") return client.user();
  if (scope !== "project") throw new UsageError(`--scope is project or user, not "${scope}".`);
  if (!client.project) throw new UsageError(`${name} has no project scope. Use --scope user.`);
  return firstPresent([client.project, ...(client.otherProjectFiles ?? [])].map((file) => path.resolve(file)));
}

/** A host shows a server's usage error poorly, so it is found now. Hosts also start servers in a folder of their own choice. */
function checkedFlags(definition: ServerDefinition, words: readonly string[], known: readonly Flag[]): string[] {
  const line = parseCommandLine(words, known);
  if (line.words.length > 0 || startOptions(line).transport !== "stdio")
    throw new UsageError("After --, give only flags for serving on stdio.");
  // This throws for an unknown group or hint.
  new Catalog(definition, serverOptions(line, definition), {});
  return words.map((word, index) => {
    const inline = /^(--(?:workspace|dotenv)=)(.*)$/s.exec(word);
    if (inline) return inline[1] + path.resolve(inline[2]!);
    return /^--(workspace|dotenv)$/.test(words[index - 1] ?? "") ? path.resolve(word) : word;
  });
}

/** The edited text is parsed again, and used only if it differs from the old by exactly the change that was meant. */
function edit(
  file: string,
  editor: Editor,
  key: string,
  name: string,
  added: Entry | undefined,
): { before: string; after: string; oldEntry?: unknown } {
  try {
    const before = fs.existsSync(file)
      ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(file))
      : "";
    const [, mark = "", text = ""] = /^(\ufeff?)(.*)$/s.exec(before)!;
    const old = editor.parse(text);
    if (!isObject(old[key] ?? {})) throw new Error(`"${key}" is not an object`);
    const entry = getOwn(old[key], name);
    const members = added?.members(isObject(entry) ? entry : {});
    if (members && getOwn(entry, "url") !== undefined) throw new Error(`it has a remote server named "${name}"`);
    const wanted = members && { ...(entry as JsonObject | undefined), ...members };
    const meaning = (all: JsonObject, own: unknown): unknown =>
      JSON.parse(
        JSON.stringify(
          { ...all, [key]: { ...(all[key] as JsonObject | undefined), [name]: own } },
          (_key, value: unknown) => (typeof value === "bigint" ? String(value) : value),
        ),
      );
    if (util.isDeepStrictEqual(meaning(old, entry), meaning(old, wanted))) return { before, after: before };
    const edited = members ? editor.set(text, key, name, members) : editor.remove(text, key, name);
    const now = editor.parse(edited);
    if (!util.isDeepStrictEqual(meaning(now, getOwn(now[key], name)), meaning(old, wanted)))
      throw new Error("its layout cannot be edited safely");
    return { before, after: edited && mark + edited, oldEntry: entry };
  } catch (cause) {
    throw new Error(`${file} was left as it is: ${errorMessage(cause).split("\n")[0]}.`, { cause });
  }
}
