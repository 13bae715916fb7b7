import type { CountWordsHandler } from "../generated/types.js";

const countWords: CountWordsHandler = async ({ file }, ctx) => {
  const text = await ctx.workspace.readText(file);
  return { words: text.split(/\s+/).filter(Boolean).length };
};
export default countWords;
