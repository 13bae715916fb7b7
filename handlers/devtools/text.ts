import contentInPage from "../../generated/standalone/content.mjs";
import { type Handle, isGoneFrame } from "./frame.js";

/** An element's text as it is rendered, with that of the open shadow roots and the frames in it. */
export async function renderedText(element: Handle): Promise<string> {
  const parts = await element.list(contentInPage.textAndFrames);
  return (await Promise.all(parts.map(async (part) => (typeof part === "string" ? part : frameText(part))))).join("");
}

async function frameText(handle: Handle): Promise<string> {
  using owner = handle;
  try {
    using document = await (await owner.frame.child({ objectId: owner.objectId }))?.document();
    return document ? await renderedText(document) : "";
  } catch (error) {
    if (!isGoneFrame(error, owner.frame)) throw error;
    return "";
  }
}
