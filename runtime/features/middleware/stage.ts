import type { Hint, Hook } from "../../contract/definition.js";
import { isToolError, ToolError } from "../../contract/errors.js";
import { mapPaths } from "../../contract/schema/paths.js";
import type { CallKind } from "../../core/call-record.js";
import type { Call } from "../../core/pipeline/call.js";
import type { CoreContext } from "../../core/pipeline/context.js";
import { resolvePaths } from "../../core/pipeline/guards.js";
import { acceptInput } from "../../core/pipeline/input.js";
import type { PipelineParts } from "../../core/pipeline/invoke.js";
import type { Loaded, Next, Stage } from "../../core/pipeline/stage.js";

const OF_A_LOOKUP: readonly Hint[] = ["read-only"];

/** One call as a middleware sees it. */
export interface MiddlewareCall<Kind = CallKind, Name = string, Input = unknown, Ctx = unknown> {
  readonly kind: Kind;
  /** It is in the log and the audit record too. */
  readonly id: string;
  readonly name: Name;
  readonly group: string | undefined;
  /** A resource or a prompt is read-only. */
  readonly hints: readonly Hint[];
  /** Valid, with its defaults and real paths. */
  readonly input: Input;
  readonly ctx: Ctx;
}

/** `next` gives what the handler returned. Other input for it is validated again. */
export type Middleware<Seen extends MiddlewareCall = MiddlewareCall> = (
  call: Seen,
  next: (input?: Seen["input"]) => Promise<unknown>,
) => unknown;

export async function middlewareStage(
  hooks: readonly Hook[],
  entry: Call["entry"],
  loaded: Loaded,
  parts: PipelineParts,
): Promise<Stage<unknown> | undefined> {
  // The server's come first in the list. Those of an include's server are for that include alone.
  const applies = ({ group, owner }: Hook): boolean =>
    group === undefined ? owner === undefined || owner === loaded.module.owner : group === entry.group;
  const chain = await Promise.all(
    hooks.filter(applies).map(async (hook) => ({ ...hook, run: (await hook.load()) as Middleware })),
  );
  if (chain.length === 0) return undefined;
  const plan: Chain = { hooks: chain, checkAgain: inputCheck(loaded, parts), makeContext: parts.makeContext };
  if (!chain.some(({ setups }) => setups)) return (call, last) => new ChainRun(plan, call, last).start();
  return async (call, last) => {
    const services = await Promise.all(chain.map(async ({ setups }) => setups && parts.services.get(setups)));
    return new ChainRun(plan, call, last, services).start();
  };
}

interface Chain extends Pick<PipelineParts, "makeContext"> {
  hooks: readonly { run: Middleware; owner?: string }[];
  checkAgain: Stage<unknown>;
}

/** One call's way through its middleware. */
class ChainRun {
  #handled: Promise<unknown> | undefined;

  constructor(
    private readonly chain: Chain,
    private readonly call: Call,
    private readonly last: Next<unknown>,
    private readonly services?: readonly unknown[],
  ) {}

  start(): Promise<unknown> {
    const { call } = this;
    return this.#step(0, undefined).then((returned) => {
      // A middleware that has caught the end of its call cannot make a success of it.
      call.throwIfEnded();
      call.throwIfUnconfirmed();
      return returned === undefined && call.kind !== "resource" ? checkNothingLost(this.#handled) : returned;
    });
  }

  #step(index: number, outer: CoreContext | undefined): Promise<unknown> {
    const { chain, call, services } = this;
    const { run, owner } = chain.hooks[index]!;
    const isAlike = outer && owner === chain.hooks[index - 1]!.owner && services?.[index] === services?.[index - 1];
    const ctx = isAlike ? outer : chain.makeContext(call, services?.[index], owner);
    const { name, group, hints = OF_A_LOOKUP } = call.entry;
    const seen = { kind: call.kind, id: call.id, name, group, hints, input: call.input, ctx };
    let earlier: Promise<unknown> | undefined;
    // A call has one input at a time, so runs that are started together take turns.
    const next = (input: unknown): Promise<unknown> =>
      (earlier =
        earlier?.catch(() => {}).then(() => this.#goOn(index + 1, seen, input)) ?? this.#goOn(index + 1, seen, input));
    return Promise.resolve(run(seen, next));
  }

  #goOn(index: number, seen: { input: unknown; ctx: CoreContext }, input: unknown): Promise<unknown> {
    const { chain, call } = this;
    const isOther = input !== undefined || seen.input !== call.input;
    call.input = input ?? seen.input;
    try {
      // At the end the input is checked in any case, since it may have been changed in place.
      if (index === chain.hooks.length) return (this.#handled = chain.checkAgain(call, this.last));
      return isOther ? chain.checkAgain(call, () => this.#step(index, seen.ctx)) : this.#step(index, seen.ctx);
    } catch (error) {
      return Promise.reject(error);
    }
  }
}

/** A forgotten `return` or `next` would pass for a success with nothing to say. A resource is then not found. */
async function checkNothingLost(handled: Promise<unknown> | undefined): Promise<void> {
  if (!handled)
    throw new TypeError("A middleware returned nothing, and did not call next. To refuse, throw a ToolError.");
  if ((await handled) !== undefined)
    throw new TypeError("A middleware returned nothing. It must return what next gave, or another result.");
}

function inputCheck(loaded: Loaded, { guardPaths }: PipelineParts): Stage<unknown> {
  const accept = acceptInput<unknown>(loaded, false);
  const resolve = resolvePaths<unknown>(loaded, guardPaths);
  const accepted = Promise.resolve();
  const validate = (call: Call): void => {
    try {
      void accept(call, () => accepted);
    } catch (error) {
      if (!isToolError(error) || error.code !== "invalid-arguments") throw error;
      throw new ToolError(`A middleware changed the arguments. ${error.message}`, { code: error.code });
    }
  };
  if (!resolve) return (call, next) => (validate(call), next(call));
  return async (call, next) => {
    // A schema describes a path as a client writes it.
    call.input = await mapPaths(loaded.module.input, call.input, async (path) => call.sentPaths?.get(path) ?? path);
    validate(call);
    return resolve(call, next);
  };
}
