import { ToolError } from "toolwright/runtime";
import type { AddNoteHandler } from "../generated/types.js";

const addNoteHandler: AddNoteHandler = async (_input, _ctx) => {
  throw new ToolError("The handler of tool add-note is not implemented.", { code: "not-implemented" });
};
export default addNoteHandler;
