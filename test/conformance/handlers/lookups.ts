import { embed, image } from "toolwright/runtime";
import type * as types from "../generated/types.js";
import { PNG } from "./media.js";

export const picture: types.StaticBinaryResourceHandler = () => Buffer.from(PNG, "base64");

export const record: types.TemplateResourceHandler = ({ id }) => ({ id });

export const withResource: types.TestPromptWithEmbeddedResourcePromptHandler = ({ resourceUri }) => [
  embed(resourceUri, "Some notes."),
  "Sum up these notes.",
];

export const withImage: types.TestPromptWithImagePromptHandler = () => [image(PNG, "image/png"), "Name this colour."];

export const withQuestion: types.TestInputRequiredResultPromptPromptHandler = async (_input, ctx) =>
  `Keep this in mind: ${(await ctx.ask("What should be kept in mind?", { context: { type: "string" } })).context}`;
