import { setTimeout as sleep } from "node:timers/promises";
import { result, ToolError } from "toolwright/runtime";
import type * as types from "../generated/types.js";

const NAME = { name: { type: "string" } } as const;

export const greet: types.GreetHandler = ({ name }) => `Hello, ${name}!`;

export const slowCompute: types.SlowComputeHandler = ({ seconds, label }, { signal }) =>
  sleep(seconds * 1000, `Done: ${label}`, { signal });

export const failingJob: types.FailingJobHandler = async () => {
  await sleep(100);
  throw new ToolError("The job failed.");
};

// An exception is the tool's own error. A reply that cannot be written as JSON is the protocol's.
export const protocolErrorJob: types.ProtocolErrorJobHandler = () => {
  const _meta: Record<string, unknown> = {};
  _meta.self = _meta;
  return result({ content: [{ type: "text", text: "", _meta }] });
};

export const confirmDelete: types.ConfirmDeleteHandler = ({ filename }, ctx) => ctx.confirm(`Delete ${filename}?`);

export const multiInput: types.MultiInputHandler = (_input, ctx) =>
  Promise.all([ctx.ask("First?", NAME), ctx.ask("Second?", NAME)]);

export const askThenWork: types.TestToolWithTaskHandler = async (_input, ctx) => {
  const { name } = await ctx.ask("Your name?", NAME, { key: "user_name" });
  await ctx.startTask();
  return `Hello, ${name}!`;
};
