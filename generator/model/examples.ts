import { didYouMean, type JsonObject, type SchemaObject } from "toolwright/internal/compiler";
import type { ExampleSpec, ToolSpec } from "../spec/format.js";
import type { Located } from "../spec/located.js";
import { contractNode, type Direction } from "./contracts.js";
import type { Tool } from "./model.js";
import type { Build } from "./scope.js";
import { branchesOf, CONDITIONS, mapSubschemas } from "./subschemas.js";

/** What a part of a valid value may break. */
const OF_THE_WHOLE = new Set([
  "required",
  "dependentRequired",
  "minProperties",
  "minItems",
  "uniqueItems",
  "oneOf",
  ...CONDITIONS,
]);

const UNPORTABLE_NAME = /[<>:"\\|?*\p{Cc}]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/iu;

export function checkExamples(build: Build, tool: Tool, examples: readonly Located<ExampleSpec>[]): void {
  const check = (direction: Direction, node: Located, schema: SchemaObject, value: unknown): void => {
    if (contractNode(tool.at, direction).isBroken || node.isBroken) return;
    for (const { path, text } of build.validation.faults(schema, value)) {
      build.diagnostics.error(node.at(...path), "bad-example", `The example's ${direction} fails its schema: ${text}`);
    }
  };
  for (const example of examples) {
    checkFiles(build, example);
    const { input = {}, output, error } = example.value;
    const isAdded = (name: string): boolean =>
      (name === "session" && !!tool.group?.stateful) || (name === "outputFile" && tool.outputFile);
    const own = Object.fromEntries(Object.entries(input).filter(([name]) => !isAdded(name)));
    // An example of an error may show what is refused.
    if (error === undefined) check("input", example.at("input"), tool.input.checked, own);
    else if (output !== undefined) {
      build.diagnostics.error(example.at("output").key, "clashing-keys", 'A call that fails has no "output".');
    }
    if (output !== undefined && tool.output)
      check("output", example.at("output"), subsetOf(tool.output.checked), output);
  }
}

/** The calls under an example's `before`, once all tools are known. */
export function checkEarlierCalls(build: Build, tools: readonly Tool[]): void {
  const calls = tools.flatMap((tool) =>
    (tool.examples.some(({ before }) => before) ? (tool.at as Located<ToolSpec>).get("examples")!.items() : [])
      .flatMap((example) => example.get("before")?.items() ?? [])
      .map((call) => ({ call, of: tool })),
  );
  for (const { call, of } of calls.filter((each) => !each.call.isBroken)) {
    const tool = earlierTool(tools, of, call.value.tool ?? "");
    if (!tool) {
      const names = tools.map(({ name }) => name);
      build.unknownName(
        call.at("tool"),
        "bad-example",
        `"${call.value.tool}" is not a tool.${didYouMean(call.value.tool ?? "", names)}`,
      );
    } else if (!contractNode(tool.at, "input").isBroken) {
      for (const { path, text } of build.validation.faults(tool.input.checked, call.value.input ?? {}))
        build.diagnostics.error(
          call.at("input", ...path),
          "bad-example",
          `This input fails the schema of ${tool.name}: ${text}`,
        );
    }
  }
}

/** An include's example names its other tools with no prefix. */
export function earlierTool(tools: readonly Tool[], of: Tool, name: string): Tool | undefined {
  return (
    tools.find((tool) => tool.owner === of.owner && tool.at.step === name) ?? tools.find((tool) => tool.name === name)
  );
}

/** A spec is shared, so a path must mean one file inside the workspace on every system. */
function checkFiles({ diagnostics }: Build, example: Located<ExampleSpec>): void {
  const earlier: string[] = [];
  for (const [file, { key }] of example.at("files").entries()) {
    const folded = `${file.normalize().toLowerCase()}/`;
    const clashes = earlier.some((other) => other.startsWith(folded) || folded.startsWith(other));
    const fault = pathFault(file) ?? (clashes && "clashes with an earlier file, if case is ignored.");
    if (fault) diagnostics.error(key, "bad-example", `The path ${JSON.stringify(file)} ${fault}`);
    else earlier.push(folded);
  }
}

function pathFault(file: string): string | undefined {
  const names = file.split("/");
  if (/^([/\\]|[A-Za-z]:)/.test(file) || file.split(/[/\\]/).includes(".."))
    return 'could leave the workspace. Write a relative one with no "..".';
  if (names.some((name) => name === "" || name === ".")) return 'must be names with one "/" between them.';
  if (names.some((name) => UNPORTABLE_NAME.test(name))) return "cannot be a file on Windows.";
  return undefined;
}

function subsetOf(schema: SchemaObject): SchemaObject {
  const kept: JsonObject = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !OF_THE_WHOLE.has(keyword)));
  if (schema.oneOf) kept.allOf = [...branchesOf(schema, "allOf"), { anyOf: schema.oneOf }];
  return mapSubschemas(kept, subsetOf);
}
