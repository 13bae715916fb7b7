import { ToolError } from "toolwright/runtime";
import type { CountNotesHandler } from "../generated/types.js";

const countNotesHandler: CountNotesHandler = async (_input, _ctx) => {
  throw new ToolError("The handler of tool count-notes is not implemented.", { code: "not-implemented" });
};
export default countNotesHandler;
