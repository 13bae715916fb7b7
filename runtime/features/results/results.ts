// Keeps what is cut, and reads it back to its caller.
import { jsonBytes, textWithin } from "../../contract/bytes.js";
import { plainText, type ToolResult } from "../../contract/content.js";
import type { ListedTool, ToolEntry, ToolModule } from "../../contract/definition.js";
import { isToolError, ToolError } from "../../contract/errors.js";
import { type JsonObject, pointerSegments, preview, wellFormed } from "../../contract/json.js";
import { packResult } from "../../contract/kept-result.js";
import { withNumerals } from "../../contract/schema/big-integers.js";
import { Slot } from "../../contract/schema/shape.js";
import type { Validator } from "../../contract/schema/types.js";
import { newCallId } from "../../core/call-record.js";
import type { Caller } from "../../core/caller.js";
import type { Core } from "../../core/core.js";
import { isForModel } from "../../core/lists.js";
import type { Call } from "../../core/pipeline/call.js";
import { errorResult } from "../../core/pipeline/tool-result.js";
import { authorise } from "../../core/scopes.js";
import { cutResult, fits } from "./cut.js";
import type { ResultOptions } from "./index.js";
import { isFlat, moreField } from "./listing.js";
import { OpenViews } from "./open-views.js";
import { type ResultLimits, ResultStore, type SharedResults } from "./store.js";
import { refuse, VIEWS, viewOf } from "./views.js";

const DEFAULT_LIMITS: ResultLimits = { maxKeptBytes: 128 * 1024 * 1024, resultTtlSeconds: 3600 };
const TOO_LARGE = "The rest is lost: it is over --max-kept-bytes.";
const NEWLINE = 0x0a;

/** A record is this as a line of JSON, and then the packed result, if there was room for it. */
interface Header {
  owner: string;
  name: string;
  scopes: readonly string[] | undefined;
  bound: number;
  expiresAt: number;
}

export class Results {
  readonly #limits: ResultLimits & { taskTtlSeconds?: number };
  readonly #store: ResultStore;
  readonly #open: OpenViews<{ header: Header; bytes: Buffer }>;

  constructor(
    private readonly core: Pick<Core, "definition" | "records">,
    private readonly reader: string,
    limits: NonNullable<ResultOptions["limits"]>,
    shared: () => SharedResults | undefined,
  ) {
    this.#limits = { ...DEFAULT_LIMITS, ...limits };
    this.#store = new ResultStore(this.#limits.maxKeptBytes, shared);
    this.#open = new OpenViews(this.#limits.maxKeptBytes / 2);
  }

  async fit(call: Call, result: ToolResult, bound: number): Promise<ToolResult> {
    if (fits(result, bound)) return result;
    const { definition } = this.core;
    const tool = call.entry as ToolEntry;
    const listed = JSON.parse(
      (await definition.listing()).default.tools[definition.tools.indexOf(tool)]!,
    ) as ListedTool;
    if (!isForModel(listed)) return result;
    const { outputSchema: schema } = listed;
    const module = result.structuredContent && schema && isFlat(schema) ? (await tool.load()).default : undefined;
    const validate = module && (await module.validators()).default.output;

    const { resultTtlSeconds, taskTtlSeconds = 0 } = this.#limits;
    // A task's result holds the handle for as long as the task is kept.
    const lifetimeMs = Math.max(resultTtlSeconds, tool.hints.includes("long-running") ? taskTtlSeconds : 0) * 1000;
    const owner = call.caller.principal.id;
    const header: Header = { owner, name: tool.name, scopes: tool.scopes, bound, expiresAt: Date.now() + lifetimeMs };
    const line = `${JSON.stringify(header)}\n`;
    const record = Buffer.from(line + wellFormed(packResult(result)));
    const isKept = this.#store.canHold(owner, record);
    const id = crypto.randomUUID().replaceAll("-", "");
    await this.#store.add(id, owner, isKept ? record : Buffer.from(line), lifetimeMs);
    return cutResult(result, {
      bound,
      id,
      reader: this.reader,
      fieldFor: (value) => moreField(schema, value),
      keepValid: (data) => (validate ? validMembers(data, module, validate) : data),
      loss: isKept ? undefined : TOO_LARGE,
    });
  }

  async read(given: JsonObject, caller: Caller): Promise<ToolResult> {
    const startedAt = Date.now();
    try {
      const page = await this.#page(readArguments(given, this.reader), caller);
      const ms = Date.now() - startedAt;
      this.core.records.emit({
        kind: "tool",
        id: newCallId(),
        name: this.reader,
        caller,
        outcome: "ok",
        code: undefined,
        ms,
      });
      return { content: [plainText(JSON.stringify(page))], structuredContent: page };
    } catch (error) {
      if (isToolError(error)) return errorResult(error);
      throw error;
    }
  }

  async #page({ handle, pointer, offset }: Arguments, { principal }: Caller): Promise<JsonObject> {
    const key = `${handle} ${pointer}`;
    const open = this.#open.get(key);
    const isHandle = /^\w{33}$/.test(handle) && Object.values<string>(VIEWS).includes(handle.at(-1)!);
    const record = open || !isHandle ? undefined : await this.#store.get(handle.slice(0, -1));
    const end = record?.indexOf(NEWLINE) ?? 0;
    const header = open?.header ?? (record && (JSON.parse(record.toString("utf8", 0, end)) as Header));
    // To another caller, a result is no different from one that has gone.
    if (header?.owner !== principal.id || header.expiresAt <= Date.now()) {
      const message = `This result has expired, or never existed. One is kept for ${this.#limits.resultTtlSeconds} s, unless newer ones need its room. Call its tool again only if that changes nothing.`;
      throw new ToolError(message, { code: "expired" });
    }
    authorise(principal, header);
    if (record?.length === end + 1)
      throw new ToolError(`${TOO_LARGE} Ask ${header.name} for less.`, { code: "too-large" });
    const bytes = open?.bytes ?? Buffer.from(viewOf(record!.toString("utf8", end + 1), handle.at(-1)!, pointer));
    this.#open.keep(key, { header, bytes });
    return pageOf(bytes, offset, header.bound);
  }
}

interface Arguments {
  handle: string;
  pointer: string;
  offset: number;
}

/** Models send null for what they leave out, and numbers as text. */
function readArguments({ handle, pointer, offset, ...others }: JsonObject, reader: string): Arguments {
  const [stray] = Object.keys(others);
  if (stray !== undefined) refuse(`${reader} has no argument ${preview(stray)}.`);
  if (typeof handle !== "string") refuse(`"handle" must be the string from _more, not ${preview(handle)}.`);
  if (typeof (pointer ?? "") !== "string") refuse(`"pointer" must be a string, not ${preview(pointer)}.`);
  if (typeof (offset ?? 0) === "object" || !/^\d*$/.test(String((offset as string | undefined) ?? 0)))
    refuse(`"offset" must be a whole number, not ${preview(offset)}.`);
  return { handle, pointer: (pointer as string | undefined) ?? "", offset: Number(offset ?? 0) };
}

/** Offsets count bytes of UTF-8. One inside a character stands for its start. */
function pageOf(bytes: Buffer, offset: number, bound: number): JsonObject {
  if (offset > bytes.length) refuse(`The offset ${offset} is past the end, which is at ${bytes.length}.`);
  const startOf = (at: number): number => ((bytes[at] ?? 0) >> 6 === 0b10 ? startOf(at - 1) : at);
  const start = startOf(offset);
  const room = bound - jsonBytes({ text: 0, next_offset: bytes.length });
  const text = textWithin(
    bytes.toString("utf8", start, startOf(Math.min(start + bound, bytes.length))),
    room,
    jsonBytes,
  );
  const next = start + Buffer.byteLength(text);
  return next < bytes.length ? { text, next_offset: next } : { text };
}

/** A cut may break `minItems` or a `pattern`. The published schema lets a cut result lack a member, and no more. */
function validMembers(data: JsonObject, { output, wrapsOutput }: ToolModule, validate: Validator): JsonObject {
  const value = wrapsOutput ? data.result : data;
  if (validate(value) || withNumerals(Slot.of(output!), value, validate)) return data;
  const kept = { ...data };
  for (const { instancePath } of validate.errors!)
    delete kept[wrapsOutput ? "result" : (pointerSegments(instancePath)[0] ?? "")];
  return kept;
}
