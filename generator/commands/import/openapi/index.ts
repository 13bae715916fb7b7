// `toolwright import openapi`: an API's operations as `http` tools.
import fs from "node:fs";
import path from "node:path";
import { didYouMean, type JsonObject, UsageError } from "toolwright/internal/compiler";
import type { Direction } from "../../../model/contracts.js";
import { Names } from "../../../model/identifiers.js";
import type { Model } from "../../../model/model.js";
import { byName } from "../../../model/scope.js";
import type { OutputFile } from "../../../shared/files.js";
import { writeAll } from "../../../output/write.js";
import type { Located } from "../../../spec/located.js";
import { MAX_RESULT, schemaBounds } from "../sizes.js";
import { checkImportName, specText, trialCompile } from "../write-spec.js";
import { ApiDocument, listOf, objectOf, textOf } from "./document.js";
import { apiName, groupsByPath, wordsOf } from "./names.js";
import { Notes } from "./notes.js";
import { listOperations, type Operation, orNote } from "./operations.js";
import { type Project, readProject } from "../project.js";
import { proseOf } from "./prose.js";
import { SchemaReader } from "./schema-reader.js";
import { SchemaWriter } from "./schemas.js";
import { SettingsWriter } from "./settings.js";
import { Subtypes } from "./subtypes.js";
import { writeTool } from "./tool.js";
import { toolNames } from "./tool-names.js";
import type { Writers } from "./writers.js";

/** Of a server's name and a tool's together. Hosts join the two, and stop at 64 characters with their own additions. */
const LONGEST_JOINED_NAME = 57;
const NOTES_FILE = "import-notes.txt";

export interface OpenApiImport {
  projectDir: string;
  file: string;
  name?: string;
  tags: readonly string[];
  operations: readonly string[];
  declaresOutputs: boolean;
}

export interface Imported {
  folder: string;
  toolCount: number;
  groupCount: number;
  settings: { variable: string; isRequired: boolean }[];
  notes: string[];
}

interface Draft extends Operation {
  name: string;
  tag: string;
  spec?: JsonObject;
}

export async function importOpenApi(request: OpenApiImport): Promise<Imported> {
  checkImportName(request.name);
  const document = await ApiDocument.read(request.file);
  const info = objectOf(document.root.info);
  const name = request.name ?? apiName(textOf(info.title) ?? "");
  const folder = `specs/${name}`;
  if (fs.lstatSync(path.join(request.projectDir, folder), { throwIfNoEntry: false }))
    throw new Error(`${folder} exists, and is left as it is. Pick another name with --name.`);

  const project = readProject(request.projectDir);
  const notes = new Notes();
  const subtypes = new Subtypes(document);
  const writerFor = (direction: Direction): SchemaWriter =>
    new SchemaWriter(
      new SchemaReader(subtypes, direction, /^3\.[1-9]/.test(document.version)),
      project.names.schemas,
      notes,
    );
  const writers: Writers = {
    document,
    notes,
    settings: new SettingsWriter(document, name, project.names.config, project.names.credentials, notes),
    inputs: writerFor("input"),
    outputs: request.declaresOutputs ? writerFor("output") : undefined,
  };
  notes.add(`Examples${request.declaresOutputs ? "" : " and the schemas of replies"} are not imported.`);
  // Every operation is named, so that a name does not depend on what is chosen.
  const drafts = choose(nameAll(listOperations(document, notes), project, name), request);
  for (const draft of drafts) draft.spec = orNote(notes, draft.label, () => writeTool(writers, draft));
  for (const writer of [writers.inputs, writers.outputs]) writer?.writePending();
  const named = Object.entries({ ...writers.inputs.named, ...writers.outputs?.named });
  const schemas = Object.fromEntries(named.toSorted(([a], [b]) => byName({ name: a }, { name: b })));
  const { config, credentials } = writers.settings;
  const bounds = schemaBounds(dropWhatFails(drafts, { config, credentials, schemas }, notes));
  for (const draft of drafts) draft.spec &&= { ...draft.spec, maxSchema: bounds.get(draft.name) };

  const tools = drafts.filter((draft) => draft.spec);
  if (tools.length === 0)
    throw new Error(`${request.file} has no operation that can be imported.\n${notes.summary().join("\n")}`);
  const maxResult = project.isNew ? MAX_RESULT : undefined;
  const server = project.hasServer
    ? undefined
    : { name, version: textOf(info.version), title: textOf(info.title), maxResult };
  const groups = groupFiles(document, project, tools);
  const files = [
    {
      path: "settings.yaml",
      text: specText({ server, config, credentials: Object.keys(credentials).length > 0 ? credentials : undefined }),
    },
    ...(named.length > 0 ? [{ path: "schemas.yaml", text: specText({ schemas }) }] : []),
    ...groups,
    { path: NOTES_FILE, text: notes.text() },
  ];
  writeAll(
    request.projectDir,
    files.map((file) => ({ ...file, path: `${folder}/${file.path}` })),
  );
  return {
    folder,
    toolCount: tools.length,
    groupCount: groups.length,
    settings: Object.entries(config).map(([key, setting]) => ({
      variable: String(setting.env),
      isRequired: !key.endsWith("?") && !setting.default,
    })),
    notes: [`What was left out or changed, also in ${folder}/${NOTES_FILE}:`, ...notes.summary()],
  };
}

function nameAll(operations: readonly Operation[], { names, serverName, hasServer }: Project, api: string): Draft[] {
  const longest = Math.max(24, LONGEST_JOINED_NAME - (serverName ?? (hasServer ? "mcp-server" : api)).length);
  const wanted = toolNames(operations, longest);
  const groups = groupsByPath(operations.map((operation) => operation.path));
  return operations.map((operation, index) => {
    const stem = wanted[index]!;
    const name = names.tools.claim(
      names.tools.has(stem) ? stem.slice(0, longest - 3).replace(/_$/, "") : stem,
      [""],
      "_",
    );
    const tags = operation.tags.length > 0 ? operation.tags : [groups[index] ?? api];
    return { ...operation, name, tags, tag: tags[0]! };
  });
}

function choose(drafts: Draft[], { tags, operations }: OpenApiImport): Draft[] {
  const check = (flag: string, wanted: readonly string[], known: readonly string[]): void => {
    const unknown = wanted.find((each) => !known.includes(each));
    if (unknown === undefined) return;
    const advice =
      didYouMean(unknown, known) || (flag === "tags" ? ` It has: ${[...new Set(known)].join(", ") || "none"}.` : "");
    throw new UsageError(`--${flag}: the description has no "${unknown}".${advice}`);
  };
  const namesOf = ({ id, name, label }: Draft): string[] => [id ?? name, name, label];
  check(
    "tags",
    tags,
    drafts.flatMap((draft) => draft.tags),
  );
  check("operations", operations, drafts.flatMap(namesOf));
  if (tags.length + operations.length === 0) return drafts;
  return drafts.flatMap((draft) => {
    const tag = draft.tags.find((each) => tags.includes(each));
    return tag !== undefined || namesOf(draft).some((each) => operations.includes(each))
      ? { ...draft, tag: tag ?? draft.tag }
      : [];
  });
}

/** What the compiler would refuse is listed, and not written. */
function dropWhatFails(
  drafts: readonly Draft[],
  shared: { config: JsonObject; credentials: JsonObject; schemas: JsonObject },
  notes: Notes,
): Model {
  const tools = Object.fromEntries(drafts.map(({ name, spec }) => [name, spec]));
  const { model, diagnostics } = trialCompile({ ...shared, tools });
  const faults = diagnostics.all.filter(({ severity }) => severity === "error");
  const causeAt = (at: Located): string => faults.find(({ line }) => line >= at.key.place.line)?.message ?? "";
  const broken = model.definitions.ownedBy(undefined).filter(({ at }) => at.isBroken);
  for (const { at } of broken) {
    notes.add(`Any value is allowed here. ${causeAt(at)}`, `the schema ${at.step}`);
    shared.schemas[at.step] = "any";
  }
  if (broken.length > 0) return dropWhatFails(drafts, shared, notes);
  for (const tool of model.tools.filter(({ at }) => at.isBroken)) {
    const draft = drafts.find(({ name }) => name === tool.name)!;
    notes.add(`Left out. ${causeAt(tool.at)}`, draft.label);
    draft.spec = undefined;
  }
  return model;
}

function groupFiles({ root }: ApiDocument, { names }: Project, tools: readonly Draft[]): OutputFile[] {
  const fileNames = new Names(["/settings", "/schemas"]);
  return [...new Set(tools.map((tool) => tool.tag))].map((tag) => {
    const group = names.groups.claim(wordsOf(tag).join("-").slice(0, 60) || "group", [""], "-");
    const declared = listOf(root.tags)
      .map(objectOf)
      .find((each) => textOf(each.name) === tag);
    const members = tools.filter((tool) => tool.tag === tag).map(({ name, spec }) => [name, { group, ...spec }]);
    const spec = {
      groups: { [group]: { description: proseOf(declared?.description ?? declared?.summary) ?? tag } },
      tools: Object.fromEntries(members),
    };
    return { path: `${fileNames.claimFile("", group).slice(1)}.yaml`, text: specText(spec) };
  });
}
