import { ToolError } from "toolwright/runtime";
import { type DeepValue, describeObject, type Evaluation, type RemoteObject, resultOf } from "./remote-object.js";
import type { Tab } from "./tab.js";
import { isLostDocument, within } from "./waiting.js";

/** Plain data this deep comes back with the first answer, which spares a second round trip. */
const SERIALIZATION = { serialization: "deep", maxDepth: 6 };
const NOT_PLAIN = Symbol("not plain");
/** JSON would show each of these as `{}`. */
const DESCRIBED_SUBTYPES = ["node", "error", "regexp", "map", "set"];
const STUCK_MS = 1000;
const BATCH_MS = 1000;

/** The page keeps each result until it is released. A command for each would delay the next call, so they go together. */
class Batch {
  static readonly #current = new WeakMap<Tab, Batch>();
  static #count = 0;
  readonly objectGroup = `evaluated-${++Batch.#count}`;
  /** The evaluations under way, and one for as long as more may join. */
  #holders = 1;

  static join(tab: Tab): Batch {
    const batch = Batch.#current.get(tab) ?? new Batch(tab);
    batch.#holders++;
    return batch;
  }

  private constructor(private readonly tab: Tab) {
    Batch.#current.set(tab, this);
    setTimeout(() => {
      Batch.#current.delete(tab);
      this.leave();
    }, BATCH_MS).unref();
  }

  leave(): void {
    if (--this.#holders === 0) this.tab.channel.post("Runtime.releaseObjectGroup", { objectGroup: this.objectGroup });
  }
}

/** Runs an expression among the page's own scripts, and gives its value as JSON, or else as a description. */
export async function evaluate(
  tab: Tab,
  expression: string,
  signal: AbortSignal,
): Promise<{ text: string; string?: string }> {
  const stop = (): void => void stopIfStuck(tab);
  signal.addEventListener("abort", stop);
  const batch = Batch.join(tab);
  try {
    signal.throwIfAborted();
    tab.throwIfBlocked();
    // As in a console, `await` works at the top level and a name may be declared again.
    const params = {
      expression,
      objectGroup: batch.objectGroup,
      replMode: true,
      awaitPromise: true,
      serializationOptions: SERIALIZATION,
    };
    let value = resultOf(await tab.channel.send<Evaluation>("Runtime.evaluate", params));
    if (value.subtype === "promise")
      value = resultOf(await tab.channel.send<Evaluation>("Runtime.awaitPromise", { promiseObjectId: value.objectId }));
    const text = await asText(tab, value);
    return { text, string: value.type === "string" ? (JSON.parse(text) as string) : undefined };
  } catch (error) {
    if (!isLostDocument(error)) throw error;
    // The browser says the same of a tab that closes, a moment before it says that it has.
    await tab.channel.send("Page.getFrameTree").catch(() => {});
    const message = "The page navigated before the expression had a value. What it had done by then stays done.";
    throw tab.channel.ended ?? new ToolError(message, { code: "page-navigated" });
  } finally {
    signal.removeEventListener("abort", stop);
    batch.leave();
  }
}

async function asText(tab: Tab, object: RemoteObject): Promise<string> {
  const { objectId, deepSerializedValue, type, subtype } = object;
  const plain = deepSerializedValue ? plainValue(deepSerializedValue) : NOT_PLAIN;
  if (plain !== NOT_PLAIN) return JSON.stringify(plain);
  if (type === "string") return JSON.stringify(object.value);
  if (!objectId || type !== "object" || DESCRIBED_SUBTYPES.includes(subtype ?? "")) return describeObject(object);
  const call = { objectId, functionDeclaration: "function () { return JSON.stringify(this); }", silent: true };
  const { result, exceptionDetails } = await tab.main.send<Evaluation>("Runtime.callFunctionOn", call);
  return !exceptionDetails && result.type === "string" ? (result.value as string) : describeObject(object);
}

/** A member with no `value` lies too deep, is met a second time, or is no data. */
function plainValue({ type, value }: DeepValue): unknown {
  if (type === "null") return null;
  if (["string", "number", "boolean"].includes(type)) return typeof value === type ? value : NOT_PLAIN;
  if (!Array.isArray(value)) return NOT_PLAIN;
  if (type === "array") {
    const items = (value as DeepValue[]).map(plainValue);
    return items.includes(NOT_PLAIN) ? NOT_PLAIN : items;
  }
  if (type !== "object") return NOT_PLAIN;
  const members = (value as [string, DeepValue][]).map(([name, member]) => [name, plainValue(member)] as const);
  return members.length === 0 || members.some(([, member]) => member === NOT_PLAIN)
    ? NOT_PLAIN
    : Object.fromEntries(members);
}

/** An endless loop would hold the tab for good. A page that answers is left alone, or its next script would be ended. */
async function stopIfStuck(tab: Tab): Promise<void> {
  const answer = tab.channel.send("Page.getFrameTree").catch(() => true);
  if (!(await within(STUCK_MS, answer))) tab.channel.post("Runtime.terminateExecution");
}
