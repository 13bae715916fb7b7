import { setTimeout as sleep } from "node:timers/promises";
import { audio, embed, image, result, ToolError } from "toolwright/runtime";
import type * as types from "../generated/types.js";
import { PNG, WAV } from "./media.js";

export const simpleText: types.TestSimpleTextHandler = () => "One line of text.";

export const imageContent: types.TestImageContentHandler = () => result({ content: image(PNG, "image/png") });

export const audioContent: types.TestAudioContentHandler = () => result({ content: audio(WAV, "audio/wav") });

export const embeddedResource: types.TestEmbeddedResourceHandler = () =>
  result({ content: embed("test://embedded-resource", "Carried along.") });

export const mixedContent: types.TestMultipleContentTypesHandler = () =>
  result({ content: ["Three kinds:", image(PNG, "image/png"), embed("test://mixed", "{}", "application/json")] });

export const failure: types.TestErrorHandlingHandler = () => {
  throw new ToolError("This tool always fails.");
};

export const logging: types.TestToolWithLoggingHandler = async (_input, ctx) => {
  for (const stage of ["first", "second", "third"]) {
    ctx.log("info", `The ${stage} stage.`);
    await sleep(50);
  }
  return "Logged.";
};

export const progress: types.TestToolWithProgressHandler = async (_input, ctx) => {
  for (const done of [0, 50, 100]) {
    ctx.progress(done, 100);
    await sleep(50);
  }
  return "Done.";
};

export const headerParameter: types.TestHeaderParameterHandler = ({ region }) => region;

export const contact: types.JsonSchema202012ToolHandler = (input) => input;
