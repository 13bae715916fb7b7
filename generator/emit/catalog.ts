import { isObject, type JsonObject } from "toolwright/internal/compiler";
import { hasPaths } from "../model/contracts.js";
import { identityOf } from "../model/identity.js";
import type { Model, Tool } from "../model/model.js";
import { routeText } from "../model/routes.js";
import { notice, type OutputFile } from "../shared/files.js";
import { isShort, Raw } from "./code.js";
import type { Reuse } from "./reuse.js";

/** `generated/catalog.json`: the server's whole interface, for other programs to read. */
export function emitCatalog(model: Model, reuse: Reuse): OutputFile {
  const tools = model.tools.map(
    (tool) => new Raw(reuse.ofEntry(tool, "catalog", () => layOut(toolEntry(tool), "\n    "))),
  );
  return {
    path: "generated/catalog.json",
    text: `${layOut({ ...catalogOf({ ...model, tools: [] }), tools }, "\n")}\n`,
  };
}

/** JSON with a member a line, but for what is short and holds no object. So a field is mostly one line. */
function layOut(value: unknown, lineStart: string): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (value instanceof Raw) return value.code as string;
  const isList = Array.isArray(value);
  const inner = `${lineStart}  `;
  const entries = Object.entries(value).filter(([, member]) => member !== undefined);
  const members = entries.map(([name, member]) => (isList ? "" : `${JSON.stringify(name)}: `) + layOut(member, inner));
  if (members.length === 0) return isList ? "[]" : "{}";
  if (
    isShort(members) &&
    !entries.some(([, member]) => isObject(member)) &&
    !members.some((each) => each.includes("\n"))
  )
    return isList ? `[${members.join(", ")}]` : `{ ${members.join(", ")} }`;
  const body = inner + members.join(`,${inner}`) + lineStart;
  return isList ? `[${body}]` : `{${body}}`;
}

export function catalogOf({ server, groups, settings, tools, resources, prompts, hooks }: Model): JsonObject {
  return {
    $comment: notice(),
    format: 1,
    server: {
      name: server.name,
      version: server.version,
      title: server.title,
      instructions: server.instructions,
      strictArguments: server.strictArguments || undefined,
      maxResult: server.maxResult,
      impliedScopes: server.impliedScopes,
      authenticates: hooks.authenticate && true,
    },
    groups: groups.map(({ name, description, enabled, enabledBy, instructions, requires, stateful }) => ({
      name,
      description,
      enabled,
      enabledBy,
      instructions,
      requires,
      stateful,
    })),
    settings: settings.map(({ contract, ...setting }) => ({ ...setting, schema: contract.published })),
    tools: tools.map(toolEntry),
    resources: resources.map((resource) => ({
      ...resource.listing,
      group: resource.group?.name,
      scopes: resource.scopes,
      checkedInput: resource.input.checked,
    })),
    prompts: prompts.map((prompt) => ({
      ...prompt.listing,
      group: prompt.group?.name,
      scopes: prompt.scopes,
      checkedInput: prompt.input.checked,
    })),
  };
}

export function toolEntry(tool: Tool): JsonObject {
  const identity = identityOf(tool);
  return {
    ...tool.listing,
    ...tool.wholeSchemas,
    group: tool.group?.name,
    hints: tool.hints,
    aliases: tool.aliases.length > 0 ? tool.aliases : undefined,
    fieldAliases: tool.fieldAliases,
    scopes: tool.scopes,
    task: tool.task,
    cli: tool.route && routeText(tool.route),
    timeout: tool.timeout,
    opensSession: tool.opensSession || undefined,
    maxResult: tool.maxResult,
    outputFile: tool.outputFile || undefined,
    sandbox: tool.policies,
    identity: identity.length > 0 ? identity : undefined,
    // Clients are not told which strings are guarded.
    guardedInput: hasPaths(tool.input) ? tool.input.checked : undefined,
    ...(tool.backend.kind === "planned" && tool.backend.catalog),
    backend:
      tool.backend.kind === "planned" ? { kind: tool.backend.name, ...tool.backend.behavior } : { kind: "handler" },
    examples: tool.examples.length > 0 ? tool.examples : undefined,
  };
}
