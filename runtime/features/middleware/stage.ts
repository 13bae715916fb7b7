import type { Entry, Hint, Hook } from "../../contract/definition.js";
import { isToolError, ToolError } from "../../contract/errors.js";
import { mapPaths } from "../../contract/schema/walk.js";
import type { CallKind } from "../../core/call-record.js";
import type { Call } from "../../core/pipeline/call.js";
import { resolvePaths } from "../../core/pipeline/guards.js";
import { acceptInput } from "../../core/pipeline/input.js";
import type { PipelineParts } from "../../core/pipeline/invoke.js";
import type { Loaded, Stage } from "../../core/pipeline/stage.js";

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
  entry: Entry<unknown>,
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
  const hasSetups = chain.some(({ setups }) => setups);
  return async (call, last) => {
    const services = hasSetups
      ? await Promise.all(chain.map(async ({ setups }) => setups && parts.services.get(setups)))
      : undefined;
    const step = (index: number): unknown => {
      const { run, owner } = chain[index]!;
      const seen = { ...described(call), input: call.input, ctx: parts.makeContext(call, services?.[index], owner) };
      const isLast = index === chain.length - 1;
      const goOn = (): unknown => (isLast ? last(call) : step(index + 1));
      const next = async (input: unknown): Promise<unknown> => {
        const isOther = input !== undefined || seen.input !== call.input;
        call.input = input ?? seen.input;
        // At the end it is checked in any case, since it may have been changed in place.
        return isOther || isLast ? checkAgain(call, goOn) : goOn();
      };
      let earlier: Promise<unknown> | undefined;
      // A call has one input at a time, so runs that are started together take turns.
      return run(seen, (input) => (earlier = earlier?.catch(() => {}).then(() => next(input)) ?? next(input)));
    };
    const returned = await step(0);
    // A middleware that has caught the end of its call cannot make a success of it.
    call.throwIfEnded();
    call.throwIfUnconfirmed();
    return returned;
  };
}

function described({ kind, id, entry }: Call): Omit<MiddlewareCall, "input" | "ctx"> {
  return { kind, id, name: entry.name, group: entry.group, hints: entry.hints ?? OF_A_LOOKUP };
}

function inputCheck(loaded: Loaded, { guardPaths }: PipelineParts): (call: Call, goOn: () => unknown) => unknown {
  const accept = acceptInput<unknown>(loaded, false);
  const resolve = resolvePaths<unknown>(loaded, guardPaths);
  const validate = (call: Call): void => {
    try {
      void accept(call, async () => {});
    } catch (error) {
      if (!isToolError(error) || error.code !== "invalid-arguments") throw error;
      throw new ToolError(`A middleware changed the arguments. ${error.message}`, { code: error.code });
    }
  };
  if (!resolve) return (call, goOn) => (validate(call), goOn());
  return async (call, goOn) => {
    // A schema describes a path as a client writes it.
    call.input = await mapPaths([loaded.input], call.input, async (path) => call.sentPaths?.get(path) ?? path);
    validate(call);
    return resolve(call, async () => goOn());
  };
}
