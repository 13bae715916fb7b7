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
  const checkAgain = inputCheck(loaded, parts);
  const { name, group, hints = OF_A_LOOKUP } = entry;

  const runChain = (call: Call, last: Next<unknown>, services: readonly unknown[] | undefined): Promise<unknown> => {
    let handled: Promise<unknown> | undefined;
    const step = (index: number, isChanged: boolean, outer?: CoreContext): Promise<unknown> => {
      const hook = chain[index];
      // At the end the input is checked in any case, since it may have been changed in place.
      if (!hook) return (handled = checkAgain(call, last));
      if (isChanged) return checkAgain(call, () => step(index, false, outer));
      const isAlike = outer && hook.owner === chain[index - 1]!.owner && services?.[index] === services?.[index - 1];
      const ctx = isAlike ? outer : parts.makeContext(call, services?.[index], hook.owner);
      const seen = { kind: call.kind, id: call.id, name, group, hints, input: call.input, ctx };
      const next = (input: unknown): Promise<unknown> => {
        const isOther = input !== undefined || seen.input !== call.input;
        call.input = input ?? seen.input;
        try {
          return step(index + 1, isOther, ctx);
        } catch (error) {
          return Promise.reject(error);
        }
      };
      let earlier: Promise<unknown> | undefined;
      // A call has one input at a time, so runs that are started together take turns.
      return Promise.resolve(
        hook.run(seen, (input) => (earlier = earlier?.catch(() => {}).then(() => next(input)) ?? next(input))),
      );
    };
    return step(0, false).then((returned) => {
      // A middleware that has caught the end of its call cannot make a success of it.
      call.throwIfEnded();
      call.throwIfUnconfirmed();
      return returned === undefined && call.kind !== "resource" ? checkNothingLost(handled) : returned;
    });
  };
  if (!chain.some(({ setups }) => setups)) return (call, last) => runChain(call, last, undefined);
  return async (call, last) =>
    runChain(call, last, await Promise.all(chain.map(async ({ setups }) => setups && parts.services.get(setups))));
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
