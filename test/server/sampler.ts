import { beforeAll } from "vitest";
import { build, copyOf } from "../support/project.js";

/** The sampler project, generated once for the test file that calls this. */
export function useSampler() {
  const sampler = {};
  beforeAll(async () => void Object.assign(sampler, await build(copyOf("test/fixtures/sampler"))));
  return sampler;
}

export const ALL_CAPABILITIES = { elicitation: {}, sampling: {}, roots: {} };

export function agreeable(method) {
  if (method === "roots/list") return { roots: [{ uri: "file:///nowhere" }] };
  if (method === "elicitation/create") return { action: "accept", content: { name: "Ada", age: 36 } };
  return { role: "assistant", model: "m", content: { type: "text", text: "a rhyme" } };
}
