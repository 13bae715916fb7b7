import fs from "node:fs";
import path from "node:path";
import { didYouMean, HINTS, type Hint, Slot } from "toolwright/internal/compiler";
import type { ToolSpec } from "../spec/format.js";
import type { Located } from "../spec/located.js";
import { toolUi, withUi } from "./apps.js";
import type { Signature } from "./backends/backend.js";
import { BACKENDS } from "./backends/index.js";
import { contractNode, fieldNamesOf, fieldOf, hasPaths, readContract, readInput, typesOf } from "./contracts.js";
import { DEFAULT_TIMEOUT_SECONDS, type EntryBasics, type Identified, readBasics } from "./entries.js";
import { checkExamples } from "./examples.js";
import { fieldMapIn } from "./field-map.js";
import { readFieldAliases } from "./field-aliases.js";
import { checkListedHeaders, findHeaders } from "./headers.js";

import type { Backend, Code, Contract, Resource, Timeout, Tool } from "./model.js";
import { readRoute } from "./routes.js";
import { type Build, type Declared, defineCode, readCode } from "./scope.js";
import { listedSchemas, listTool } from "./tool-listing.js";

const BACKEND_KEYS = [...Object.keys(BACKENDS), "handler"];
const DEFAULT_MEMORY_MB = 512;
export const SAFETY_HINTS: readonly Hint[] = ["read-only", "additive", "destructive"];

export function readTool(declared: Identified<ToolSpec>, resources: readonly Resource[]): Tool {
  const { node, scope } = declared;
  const { build } = scope;
  const basics = readBasics(declared, "tool");
  const input = readInput(scope, node, basics.identifier);
  const output = readContract(scope, node, "output", basics.identifier);
  const hints = readHints(build, node);
  const isObject = (contract: Contract): boolean =>
    typesOf(contract).every((types) => types?.length === 1 && types[0] === "object");
  const wrapsOutput = output !== undefined && !isObject(output);
  const signature = { input, output, wrapsOutput, hints, ownName: declared.ownName };
  const { output: ownOutput, ...backend } = readBackend(declared, basics, signature);
  // A spread with this many members after it is several times slower.
  const tool: Tool = Object.assign(basics, {
    kind: "tool" as const,
    listing: { ...basics.listing, _meta: withUi(basics.listing._meta, toolUi(scope, node, basics.group, resources)) },
    hints,
    aliases: (node.get("aliases")?.items() ?? []).map((alias) => scope.specs.prefix + alias.value),
    task: node.value.task,
    lint: node.get("lint"),
    route: readRoute(scope, node, input),
    input,
    output: ownOutput ?? output,
    wrapsOutput: wrapsOutput && !ownOutput,
    backend,
    timeout: readTimeout(build, node, input, hints),
    deprecated: node.value.deprecated || undefined,
    examples:
      node
        .get("examples")
        ?.items()
        .map((example) => example.value) ?? [],
    outputFile: node.value.outputFile ?? false,
    opensSession: node.value.opensSession ?? false,
    maxResult: node.value.maxResult,
    maxSchema: node.at("maxSchema").isBroken ? undefined : node.value.maxSchema,
    headers: findHeaders(build, contractNode(node, "input"), input),
  });
  tool.fieldAliases = readFieldAliases(build, tool);
  checkConsistency(build, tool);
  checkExamples(build, tool, node.get("examples")?.items() ?? []);
  // A schema with an error may be one that cannot be walked.
  if (contractNode(node, "input").isBroken || contractNode(node, "output").isBroken) {
    tool.listing.inputSchema = input.published;
    return tool;
  }
  if (tool.outputFile && hints.includes("read-only")) tool.readOnlyListing = listTool({ ...tool, outputFile: false });
  tool.listing = listTool(tool);
  if (tool.maxSchema) {
    tool.wholeSchemas = listedSchemas({ ...tool, maxSchema: undefined });
    checkListedHeaders(build, tool);
  }
  return tool;
}

function readBackend(
  declared: Declared<ToolSpec>,
  basics: EntryBasics,
  signature: Signature,
): Backend & Pick<Tool, "output"> {
  const { node, scope } = declared;
  const { isolate, sandbox } = node.value;
  const [chosen, ...others] = BACKEND_KEYS.filter((key) => node.at(key).value !== undefined);
  const strays = [...others, ...(isolate && chosen && chosen !== "handler" ? ["isolate"] : [])];
  for (const key of strays)
    scope.build.diagnostics.error(node.at(key).key, "clashing-keys", `A tool with "${chosen}" has no "${key}".`);
  for (const [name, { companions = [] }] of Object.entries(BACKENDS)) {
    for (const key of node.at(name).value === undefined && !node.isBroken ? companions : [])
      if (node.at(key).value)
        scope.build.diagnostics.error(node.at(key).key, "clashing-keys", `"${key}" goes with "${name}".`);
  }
  const backend = chosen && BACKENDS[chosen];
  if (backend) return { kind: "planned", name: chosen, ...backend.read(scope, node, signature) };
  const memory = typeof isolate === "object" ? isolate.memory : undefined;
  if (sandbox && isolate === false)
    scope.build.diagnostics.error(node.at("isolate"), "clashing-keys", 'A handler with "sandbox" must be isolated.');
  const isolatedMemoryMb = isolate || sandbox ? (memory ?? DEFAULT_MEMORY_MB) : undefined;
  return { kind: "code", code: handlerOf(declared, basics), isolatedMemoryMb };
}

function handlerOf({ name, ownName, node, scope }: Declared<ToolSpec>, { group, identifier }: EntryBasics): Code {
  const role = `handler of tool ${name}`;
  const typeName = `${identifier}Handler`;
  const folder = group?.handlersDir ?? path.join(scope.specs.root, "handlers");
  const byDefault = { file: path.join(folder, `${ownName}.ts`), exportName: "default", typeName };
  const left = node.value.handler
    ? undefined
    : node
        .get("aliases")
        ?.items()
        .find(({ value }) => fs.existsSync(path.join(folder, `${value}.ts`)));
  if (left && !fs.existsSync(byDefault.file)) {
    const message = `The handler is still ${left.value}.ts. Rename it to ${ownName}.ts, and its type to ${typeName}.`;
    scope.build.diagnostics.error(left, "missing-handler", message);
  }
  return readCode(scope, role, node.get("handler"), typeName) ?? defineCode(scope, role, node.key, byDefault);
}

function readHints({ diagnostics }: Build, node: Located<ToolSpec>): Hint[] {
  const written = node.get("hints")?.items() ?? [];
  const [effect, ...others] = written.filter((hint) => SAFETY_HINTS.includes(hint.value));
  for (const other of others) {
    diagnostics.error(other, "clashing-hints", `A tool cannot be both ${effect!.value} and ${other.value}. Keep one.`);
  }
  return HINTS.filter((hint) => written.some(({ value }) => value === hint) || (hint === "destructive" && !effect));
}

function readTimeout(
  { diagnostics }: Build,
  node: Located<ToolSpec>,
  input: Contract,
  hints: readonly Hint[],
): Timeout | undefined {
  const { timeout } = node.value;
  const otherwise = hints.includes("long-running") ? undefined : DEFAULT_TIMEOUT_SECONDS;
  if (typeof timeout !== "object" || timeout.field === undefined)
    return typeof timeout === "number" ? timeout : otherwise;
  const slot = fieldOf(input, timeout.field);
  const isNumeric = slot?.shapes.some((shape) => shape.types?.some((type) => type === "number" || type === "integer"));
  if (!isNumeric && !contractNode(node, "input").isBroken) {
    const names = fieldNamesOf(input);
    const problem = slot ? "is not a number." : `is not an argument of this tool.${didYouMean(timeout.field, names)}`;
    diagnostics.error(node.at("timeout", "field"), "bad-value", `"${timeout.field}" ${problem}`);
  }
  const stated = (slot ?? Slot.ANY).default;
  return { field: timeout.field, otherwise: typeof stated === "number" && stated > 0 ? stated : otherwise };
}

/** Finds parts of a tool that contradict each other. */
function checkConsistency({ diagnostics }: Build, tool: Tool): void {
  const { at, input, output } = tool;
  if (tool.hints.includes("read-only") && hasPaths(input, "write")) {
    const fields: Located[] = fieldMapIn(at.at("input"))
      .entries()
      .map(([, field]) => field.at("path"));
    const where = fields.find((mark) => mark.value === "write") ?? contractNode(at, "input");
    diagnostics.error(where, "clashing-hints", 'A read-only tool cannot have a "path: write" field.');
  }
  if (tool.backend.kind === "planned" && tool.backend.usedFields && !at.isBroken) {
    const used = [...tool.backend.usedFields, typeof tool.timeout === "object" && tool.timeout.field];
    for (const name of fieldNamesOf(input).filter((each) => !used.includes(each)))
      diagnostics.warn(
        at.at(tool.backend.name).key,
        "bad-placeholder",
        `The argument "${name}" has no effect, since no {${name}} stands here.`,
      );
  }
  if (tool.task && !tool.hints.includes("long-running") && !at.at("hints").isBroken)
    diagnostics.error(at.at("task").key, "clashing-hints", 'Only a tool with the hint "long-running" becomes a task.');
  if (tool.task?.start === "manual" && tool.backend.kind !== "code")
    diagnostics.error(at.at("task", "start"), "clashing-keys", "This tool has no handler to call ctx.startTask().");
  if (tool.opensSession && !tool.group?.stateful && !at.at("group").isBroken) {
    diagnostics.error(
      at.at("opensSession").key,
      "clashing-keys",
      'A tool that opens a session must be in a group with "stateful: true".',
    );
  }
  const added = [
    ["input", input, "session", tool.group?.stateful, "a tool of a stateful group"],
    ["output", output, "session", tool.opensSession, "a tool that opens a session"],
    ["input", input, "outputFile", tool.outputFile, 'a tool with "outputFile: true"'],
    ["output", output, "outputFile", tool.outputFile, 'a tool with "outputFile: true"'],
  ] as const;
  for (const [direction, contract, name, isAdded, which] of added) {
    if (!isAdded || !contract || !fieldOf(contract, name)) continue;
    const holder = fieldMapIn(contractNode(at, direction));
    const field = [holder.at(name), holder.at(`${name}?`), holder.at("properties", name)].find(
      ({ value }) => value !== undefined,
    );
    diagnostics.error(
      field?.key ?? holder,
      "reserved-name",
      `The runtime adds "${name}" to the ${direction} of ${which}. Rename this field.`,
    );
  }
}
