import { expect, test, vi } from "vitest";
import { startCompiling } from "../../generator/emit/validator-code.js";
import { standaloneCode } from "../../generator/model/ajv.js";

vi.mock("../../generator/model/ajv.js", { spy: true });

const schemas = Array.from({ length: 400 }, (_, index) => ({
  properties: { [`field${index}`]: { type: "string", pattern: `^${index}`, format: "date" } },
}));

async function validatorCode(all, usesThread) {
  using compilation = startCompiling(all, usesThread);
  return await compilation.finish();
}

test("a second thread shares the work, and the code is the same", async () => {
  const alone = await validatorCode(schemas, false);
  const real = await vi.importActual("../../generator/model/ajv.js");
  // This thread dawdles until the other has taken something, which shows as a gap.
  let hasGap = false;
  standaloneCode.mockClear().mockImplementation((schema) => {
    hasGap ||= schemas.indexOf(schema) >= standaloneCode.mock.calls.length;
    if (!hasGap) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    return real.standaloneCode(schema);
  });
  expect(await validatorCode(schemas, true)).toEqual(alone);
  expect(standaloneCode.mock.calls.length).toBeLessThan(schemas.length);
});
