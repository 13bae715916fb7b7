import { ToolError } from "toolwright/runtime";
import type { NoteResourceHandler } from "../generated/types.js";

export const note: NoteResourceHandler = async (_input, _ctx) => {
  throw new ToolError("The handler of resource note is not implemented.", { code: "not-implemented" });
};
