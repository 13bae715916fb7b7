import { allowedBeyond, type ListedPolicy } from "toolwright/internal/compiler";
import { type Change, noted, when } from "./change.js";

export function sandboxChanges(olds: readonly ListedPolicy[] = [], news: readonly ListedPolicy[] = []): Change[] {
  return [...new Set([...olds, ...news].map(({ worker }) => worker))].flatMap((worker) => {
    const [older, newer] = [olds, news].map((list) => list.find((policy) => policy.worker === worker));
    const subject = worker === undefined ? "it" : `its worker ${worker}`;
    if (!newer) return noted("unsafe", `${subject} is no longer confined.`);
    if (!older) return noted("behavior", `${subject} is now confined, and runs only where there is a sandbox.`);
    const [gained, lost] = [allowedBeyond(older, newer), allowedBeyond(newer, older)];
    return [
      ...when(gained.length > 0, "unsafe", `in the sandbox, ${subject} may now ${gained.join(", ")}.`),
      ...when(lost.length > 0, "behavior", `in the sandbox, ${subject} may no longer ${lost.join(", ")}.`),
    ];
  });
}
