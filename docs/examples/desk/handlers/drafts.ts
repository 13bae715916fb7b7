import { ToolError } from "toolwright/runtime";
import type { FinishDraftHandler, StartDraftHandler } from "../generated/types.js";

export const startDraft: StartDraftHandler = ({ title }, { session }) => {
  session.set("draft", title);
  return { title };
};

export const finishDraft: FinishDraftHandler = async (_input, { session, principal, ask, confirm }) => {
  const title = session.get<string>("draft");
  if (title === undefined) throw new ToolError("There is no draft. Call start-draft first.", { code: "no-draft" });
  const { days } = await ask("In how many days is it due?", { days: { type: "integer", minimum: 1 } });
  await confirm(`Finish "${title}"?`);
  session.delete("draft");
  return { text: `${String(principal.claims.tenant)}: ${title}, due in ${days} days` };
};
