// The pipeline of resources, prompts and completions. They change nothing, and all their arguments come as text.
import type { Entry, PromptModule, ResourceModule } from "../../contract/definition.js";
import { Call } from "./call.js";
import type { Caller } from "../caller.js";
import { invoke, type PipelineParts, prepare } from "./invoke.js";
import { type CallPlugin, outerStages } from "./plugin.js";
import { record } from "./record.js";
import { maskReply } from "./masking.js";

import { authorised, resolvePaths, startDeadline } from "./guards.js";
import { acceptInput } from "./input.js";
import { settleLookup } from "./settle.js";
import { compose, type Loaded, type Next } from "./stage.js";

export interface LoadedLookup<Module extends PromptModule | ResourceModule> extends Loaded<Module> {
  /** From `call.input` to what the handler returned. */
  run: Next<unknown>;
  /** The same for its `complete` function, if it has one. */
  complete: Next<unknown> | undefined;
}

/** A completion is no call of its entry: it is not recorded, and gets no stage of a plug-in. */
export type LookUp = <Module extends PromptModule | ResourceModule, Reply extends object>(
  kind: "resource" | "prompt" | "completion",
  entry: Entry<Module>,
  given: unknown,
  caller: Caller,
  work: (call: Call, loaded: LoadedLookup<Module>) => Promise<Reply>,
) => Promise<Reply>;

export function lookUpWith(parts: PipelineParts, plugins: readonly CallPlugin[]): LookUp {
  const load = parts.modules.loader(async (module: PromptModule | ResourceModule, entry) => {
    const loaded = await prepare(module);
    const stages = [acceptInput(loaded, true), startDeadline(loaded), resolvePaths(loaded, parts.guardPaths)];
    const around = await Promise.all(plugins.map(async (plugin) => plugin.stages?.around?.(entry, loaded, parts)));
    const complete = module.complete && compose([startDeadline(loaded)], invoke(parts, module, module.complete));
    return { ...loaded, run: compose([...stages, ...around], invoke(parts, module)), complete };
  });
  return <Module extends PromptModule | ResourceModule, Reply extends object>(
    kind: "resource" | "prompt" | "completion",
    entry: Entry<Module>,
    given: unknown,
    caller: Caller,
    work: (call: Call, loaded: LoadedLookup<Module>) => Promise<Reply>,
  ) => {
    const run: Next<Reply> = async (call) => work(call, (await load(entry)) as LoadedLookup<Module>);
    const outer = kind === "completion" ? [] : [...outerStages<Reply>(plugins), record<Reply>(parts.records)];
    return compose(
      [...outer, maskReply<Reply>(parts.secrets), settleLookup(parts.log), authorised],
      run,
    )(new Call(parts, caller, "uri" in entry ? "resource" : "prompt", entry, given));
  };
}
