import { result } from "toolwright/runtime";
import type { InspectObjectHandler, LispInspection } from "../../generated/types.js";
import { askImage } from "./live/image.js";
import { inspectionText } from "./live/inspection-text.js";

const inspectObject: InspectObjectHandler = async (input, ctx) => {
  const data = await askImage<LispInspection>(ctx, "inspect", input);
  return result({ content: inspectionText(data), data });
};
export default inspectObject;
