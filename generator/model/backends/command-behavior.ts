import type { CommandPlan, PlatformPlans } from "toolwright/internal/compiler";
import type { Scope } from "../scope.js";
import { type Behavior, commandLineOf, digestOf, fileIn, isFile, namedParts, type Parts } from "./behavior.js";

export function behaviorOf(scope: Scope, folder: string, plans: CommandPlan | PlatformPlans): Behavior {
  const whole: Behavior = { target: {}, details: {} };
  for (const [system, plan] of Object.entries("platforms" in plans ? plans.platforms : { other: plans })) {
    const { run, stdin, env = {}, cwd, parse = "text", match, exitCodes, maxBytes } = plan;
    const { target, details } = commandLineOf(scope, folder, run);
    const add = (to: Parts, parts: Parts): void => {
      for (const [part, text] of Object.entries(parts)) to[system === "other" ? part : `${part} on ${system}`] = text;
    };
    add(whole.target, target);
    add(whole.details, {
      ...details,
      ...namedParts("variable", Object.entries(env)),
      stdin: digestOf(stdin),
      "working folder": isFile(cwd) ? fileIn(scope, folder, cwd.file) || "." : digestOf(cwd),
      parsing: match ? digestOf(match.pattern) : parse,
      "exit codes": exitCodes?.join(", "),
      "size limit": maxBytes?.toString(),
    });
  }
  return whole;
}
