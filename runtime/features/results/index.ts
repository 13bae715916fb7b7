// `maxResult`: a result too large for a model is cut, kept, and read on with `read_result`.
import { dataJson, type ToolResult } from "../../contract/content.js";
import type { ListedTool, ToolEntry } from "../../contract/definition.js";
import { UsageError } from "../../contract/errors.js";
import type { FlagSet } from "../../contract/flags.js";
import type { JsonObject } from "../../contract/json.js";
import { lazy } from "../../contract/lazy.js";
import type { Caller } from "../../core/caller.js";
import type { Core } from "../../core/core.js";
import type { Call } from "../../core/pipeline/call.js";
import { argumentsOf } from "../../protocol/methods.js";
import type { ProtocolPlugin } from "../../protocol/plugin.js";
import type { ResultLimits, SharedResults } from "./store.js";

/** Less would not hold the notice of the cut. spec.schema.json has the same. */
const SMALLEST_BOUND = 256;

export interface ResultOptions {
  /** The most that one call puts before a model, in place of `server.maxResult`. 0 leaves all results whole. */
  maxResultBytes?: number;
  limits?: Partial<ResultLimits & { taskTtlSeconds: number }>;
}

export const resultFlags: FlagSet<ResultOptions> = {
  flags: [
    {
      name: "max-result-bytes",
      value: "N",
      help: "Cut a larger result, and keep it for read_result. 0 is no bound",
      needs: "serving",
    },
    {
      name: "max-kept-bytes",
      value: "N",
      limit: "maxKeptBytes",
      help: "The most that kept results take together (134217728)",
      needs: "serving",
    },
    {
      name: "result-ttl",
      value: "SECONDS",
      limit: "resultTtlSeconds",
      help: "Keep a result that was cut this long (3600)",
      needs: "serving",
    },
  ],
  read(given) {
    const text = given.last("max-result-bytes");
    if (text !== undefined && !/^\d+$/.test(text)) refuseBound(text);
    return text === undefined ? {} : { maxResultBytes: Number(text) };
  },
};

/** The tool that reads kept results. It is in no catalog, so whatever lists tools by itself is given it. */
export interface Reader {
  readonly listed: ListedTool;
  /** The bound of a tool that has none of its own. */
  readonly bound: number | undefined;
  answer(given: JsonObject, caller: Caller): Promise<ToolResult>;
}

export interface ResultsPlugin extends ProtocolPlugin {
  boundOf: (tool: ToolEntry) => number | undefined;
  reader?: Reader;
}

/** `shared` gives nothing for a server that runs alone. */
export function results(
  core: Pick<Core, "definition" | "catalog" | "records">,
  { maxResultBytes: given, limits }: ResultOptions,
  shared: () => SharedResults | undefined = () => undefined,
): ResultsPlugin {
  const { definition, catalog } = core;
  if (given && !(Number.isSafeInteger(given) && given >= SMALLEST_BOUND)) refuseBound(String(given));
  // The operator's bound stands for what the host takes, so no tool's own may exceed it.
  const boundOf = ({ maxResult: own }: ToolEntry): number | undefined =>
    given === 0 ? undefined : own ? Math.min(own, given ?? own) : (given ?? definition.maxResult);
  const boundOfCall = ({ kind, entry }: Call): number | undefined =>
    kind === "tool" ? boundOf(entry as ToolEntry) : undefined;
  const plugin = { boundOf, context: () => ({ maxResult: boundOfCall }) };
  if (given === 0 || !(given ?? definition.maxResult ?? [...catalog.tools.values()].some(boundOf))) return plugin;

  const isTaken = (name: string): boolean =>
    definition.tools.some((tool) => tool.name.replaceAll("-", "_") === name || tool.aliases?.includes(name));
  let name = "read_result";
  for (let suffix = 2; isTaken(name); suffix++) name = `read_result_${suffix}`;
  const load = lazy(async () => new (await import("./results.js")).Results(core, name, limits ?? {}, shared));
  const reader: Reader = {
    listed: readerListing(name),
    bound: given ?? definition.maxResult,
    answer: async (input, caller) => (await load()).read(input, caller),
  };
  return {
    ...plugin,
    reader,
    adaptTools: async (tools) => [...(await import("./listing.js")).allowCuts(tools, catalog, boundOf), reader.listed],
    methods: {
      "tools/call": (exchange, params, next) =>
        params.name === name
          ? reader.answer(argumentsOf(params) ?? {}, exchange).then((result) => ({ ...result }))
          : next(exchange, params),
    },
    stages: {
      outer(call, next) {
        const bound = boundOfCall(call);
        if (bound === undefined) return next(call);
        return next(call).then((reply) =>
          surelyFits(reply as ToolResult, bound)
            ? reply
            : load().then((loaded) => loaded.fit(call, reply as ToolResult, bound)),
        );
      },
    },
  };
}

/** The usual result is known to be small without being measured. A UTF-16 unit takes at most three bytes. */
function surelyFits(result: ToolResult, bound: number): boolean {
  const { content, structuredContent: data } = result;
  let length = 0;
  for (const block of content) length += block.type === "text" ? block.text.length + 1 : Infinity;
  return length * 3 <= bound && (!data || dataJson(result).length * 3 <= bound);
}

function readerListing(name: string): ListedTool {
  return {
    name,
    description:
      "Read the rest of a result that was cut. Such a result holds _more, and only the beginning of its long lists and texts.",
    inputSchema: {
      type: "object",
      properties: {
        handle: { type: "string", description: "From _more." },
        pointer: { type: "string", description: "A JSON Pointer to one part, such as /items/40. The default is all." },
        offset: { type: "integer", minimum: 0, description: "The next_offset of the page before." },
      },
      required: ["handle"],
      additionalProperties: false,
    },
    outputSchema: {
      type: "object",
      properties: { text: { type: "string" }, next_offset: { type: "integer" } },
      required: ["text"],
    },
    annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  };
}

function refuseBound(text: string): never {
  throw new UsageError(`--max-result-bytes must be 0, or a whole number of at least ${SMALLEST_BOUND}, not "${text}".`);
}
