// A very large project is built in another order. Here a small one takes that way.
import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { bundleCodeFirst, collectSooner, isLarge } from "../../generator/bundle/large.js";
import { generate } from "../../generator/compile.js";
import { makeFolder, snapshot } from "../support/project.js";

vi.mock("../../generator/bundle/large.js", { spy: true });

const SPEC = "tools:\n  a: { description: A tool., hints: [read-only] }\n  b: { description: It., hints: [read-only] }";

test.for([
  [
    "uses the runtime",
    'import { ToolError } from "toolwright/runtime";\nexport default () => new ToolError("No.");',
    true,
  ],
  ["needs generated code", 'export { createClient as default } from "../generated/client.js";', false],
  ["has a fault", "export default = ;", false],
])("the outcome is the same with a handler that %s", async ([, handler, goesFirst]) => {
  collectSooner.mockImplementation(() => {});
  const outcomeOf = async (asLarge) => {
    isLarge.mockReturnValue(asLarge);
    const dir = makeFolder({ "specs/a.yaml": SPEC, "handlers/a.ts": handler });
    const { diagnostics } = await generate(dir);
    const files = snapshot(dir);
    fs.rmSync(dir, { recursive: true });
    return { diagnostics, files };
  };
  expect(await outcomeOf(true)).toEqual(await outcomeOf(false));
  expect(bundleCodeFirst.mock.settledResults.at(-1).value !== undefined).toBe(goesFirst);
});
