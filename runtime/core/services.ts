import type { Setup } from "./definition.js";
import { isToolError } from "./errors.js";
import type { JsonObject } from "./json.js";
import type { Log } from "./log.js";

const DISPOSERS = [Symbol.asyncDispose, Symbol.dispose, "dispose", "close"];

/** Runs each `setup` once, before the first call that needs it. */
export class Services {
  readonly #made = new Map<Setup, Promise<unknown>>();

  constructor(
    private readonly config: JsonObject,
    private readonly log: Log,
  ) {}

  /** The server's services and the group's, as one object. */
  async get(loaders: readonly (() => Promise<Setup>)[]): Promise<unknown> {
    const parts: unknown[] = [];
    for (const load of loaders) parts.push(await this.#make(await load()));
    return parts.length === 1 ? parts[0] : combine(parts as object[]);
  }

  async dispose(): Promise<void> {
    const newestFirst = [...this.#made.values()].toReversed();
    this.#made.clear();
    for (const made of newestFirst) {
      const services = await made.catch(() => undefined);
      const holders = disposerOf(services) ? [services] : Object.values(services ?? {});
      for (const holder of holders) {
        try {
          await disposerOf(holder)?.call(holder);
        } catch (error) {
          this.log.failure("services.dispose-failed", error);
        }
      }
    }
  }

  #make(setup: Setup): Promise<unknown> {
    let made = this.#made.get(setup);
    if (made === undefined) {
      made = (async () => setup(this.config as never))().catch((cause: unknown) => {
        throw isToolError(cause) ? cause : new Error("A setup function failed.", { cause });
      });
      this.#made.set(setup, made);
      // A database that was down may be up for the next call.
      made.catch(() => this.#made.delete(setup));
    }
    return made;
  }
}

/** Copying would lose the methods and private fields of a class. */
function combine(parts: readonly object[]): object {
  return new Proxy(Object.assign({}, ...parts), {
    get(_copy, key) {
      const holder = parts.findLast((part) => key in Object(part));
      const member: unknown = holder && Reflect.get(holder, key);
      return typeof member === "function" && !Object.hasOwn(holder!, key) ? member.bind(holder) : member;
    },
  });
}

function disposerOf(value: unknown): (() => unknown) | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const methods = DISPOSERS.map((key): unknown => Reflect.get(value, key));
  return methods.find((method): method is () => unknown => typeof method === "function");
}
