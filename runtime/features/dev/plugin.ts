// Makes a row of servers look like one whose lists change.
import type { JsonObject } from "../../contract/json.js";
import { offers } from "../../protocol/capabilities.js";
import type { Channel } from "../../protocol/messages.js";
import type { MethodStage, ProtocolPlugin } from "../../protocol/plugin.js";
import { STATELESS_REVISION } from "../../protocol/revisions.js";
import { currentJob, tellDev } from "./job.js";

const LISTS = ["tools", "prompts", "resources"] as const;

export function announceChange(channel: Channel, lists: readonly string[] = LISTS, params?: JsonObject): void {
  for (const list of lists)
    channel.send(JSON.stringify({ jsonrpc: "2.0", method: `notifications/${list}/list_changed`, params }));
}

const uncached: MethodStage = async (exchange, params, next) => {
  const outcome = await next(exchange, params);
  const result = typeof outcome === "string" ? (JSON.parse(`{${outcome}}`) as JsonObject) : outcome;
  return exchange.revision === STATELESS_REVISION ? { ...result, ttlMs: 0, cacheScope: "private" } : result;
};

/** A client learns capabilities once, and the first prompt or resource may come with any edit. */
const greeting: MethodStage = async (exchange, params, next) => {
  const result = (await uncached(exchange, params, next)) as { capabilities: JsonObject };
  const capabilities: JsonObject = { ...result.capabilities, completions: {} };
  for (const list of LISTS) capabilities[list] = { ...(capabilities[list] as object), listChanged: true };
  return { ...result, capabilities };
};

function listing(offer: (typeof LISTS)[number], member: string = offer): MethodStage {
  return (exchange, params, next) =>
    uncached(exchange, params, offers(exchange.dispatcher.parts.catalog, offer) ? next : () => ({ [member]: [] }));
}

export const changingLists: ProtocolPlugin = {
  methods: {
    initialize: greeting,
    "server/discover": greeting,
    "tools/list": uncached,
    "prompts/list": listing("prompts"),
    "resources/list": listing("resources"),
    "resources/templates/list": listing("resources", "resourceTemplates"),
    async "tools/call"(exchange, params, next) {
      const outcome = await next(exchange, params);
      if (typeof outcome === "object" && outcome.resultType === "task")
        tellDev({ type: "claim", key: outcome.taskId as string });
      return outcome;
    },
  },
  onPause: (key) => tellDev({ type: "claim", key }),
  async subscribe(exchange, filter) {
    const job = currentJob.getStore()!;
    const lists = LISTS.filter((list) => filter[`${list}ListChanged`] === true);
    return {
      accepted: Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true])),
      start(_meta) {
        // The acknowledgement comes next. A client gets it once, and before all else.
        job.skipsNext = job.isResumed;
        queueMicrotask(() => {
          if (job.isResumed) announceChange(exchange.channel!, lists, { _meta });
          tellDev({ type: "lasts", id: job.id });
        });
        return () => {};
      },
    };
  },
};
