// The pipeline of resources, prompts and completions. They change nothing, and all their arguments come as text.
import type { Entry, PromptModule, ResourceModule } from "../../contract/definition.js";
import { Call } from "./call.js";
import type { Caller } from "../caller.js";
import { invoke, type PipelineParts, prepare } from "./invoke.js";
import { maskReply } from "./masking.js";

import { acceptInput, authorised, resolvePaths, startDeadline } from "./input.js";
import { settleLookup } from "./settle.js";
import { compose, type Loaded, type Next } from "./stage.js";

export interface LoadedLookup<Module extends PromptModule | ResourceModule> extends Loaded<Module> {
  /** From `call.input` to what the handler returned. */
  run: Next<unknown>;
  /** The same for its `complete` function, if it has one. */
  complete: Next<unknown> | undefined;
}

export type LookUp = <Module extends PromptModule | ResourceModule, Reply extends object>(
  entry: Entry<Module>,
  given: unknown,
  caller: Caller,
  work: (call: Call, loaded: LoadedLookup<Module>) => Promise<Reply>,
) => Promise<Reply>;

export function lookUpWith(parts: PipelineParts): LookUp {
  const load = parts.modules.loader(async (module: PromptModule | ResourceModule) => {
    const loaded = await prepare(module);
    const stages = [acceptInput(loaded, true), startDeadline(loaded), resolvePaths(loaded, parts.guardPaths)];
    const complete = module.complete && compose([startDeadline(loaded)], invoke(parts, module, module.complete));
    return { ...loaded, run: compose(stages, invoke(parts, module)), complete };
  });
  return <Module extends PromptModule | ResourceModule, Reply extends object>(
    entry: Entry<Module>,
    given: unknown,
    caller: Caller,
    work: (call: Call, loaded: LoadedLookup<Module>) => Promise<Reply>,
  ) => {
    const run: Next<Reply> = async (call) => work(call, (await load(entry)) as LoadedLookup<Module>);
    return compose(
      [maskReply<Reply>(parts.secrets), settleLookup(parts.log), authorised],
      run,
    )(new Call(parts, caller, entry, false, given));
  };
}
