import type { Setup, SetupEntry } from "../contract/definition.js";
import { isToolError } from "../contract/errors.js";
import type { JsonObject } from "../contract/json.js";
import type { Log } from "./log.js";

const DISPOSERS = [Symbol.asyncDispose, Symbol.dispose, "dispose", "close"];

/** Runs each `setup` once, before the first call that needs it. */
export class Services {
  readonly #made = new Map<string, Promise<unknown>>();
  readonly #setups: Setup[] = [];

  constructor(
    private readonly configFor: (owner: string | undefined) => JsonObject,
    private readonly log: Log,
  ) {}

  /** The server's services and the group's, as one object. */
  async get(entries: readonly SetupEntry[]): Promise<unknown> {
    const parts: unknown[] = [];
    for (const { load, owner } of entries) parts.push(await this.#make(await load(), owner));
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

  #make(setup: Setup, owner: string | undefined): Promise<unknown> {
    if (!this.#setups.includes(setup)) this.#setups.push(setup);
    // One package may be included twice, with other settings.
    const key = `${this.#setups.indexOf(setup)} ${owner}`;
    let made = this.#made.get(key);
    if (made === undefined) {
      made = (async () => setup(this.configFor(owner) as never))().catch((cause: unknown) => {
        throw isToolError(cause) ? cause : new Error("A setup function failed.", { cause });
      });
      this.#made.set(key, made);
      // A database that was down may be up for the next call.
      made.catch(() => this.#made.delete(key));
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
