import { expect, test } from "vitest";
import { stringify } from "yaml";
import { build, typeErrors } from "../support/project.js";
import { readCatalogs } from "../support/catalogs.js";
import { connect } from "../support/wire.js";

test.for(readCatalogs())("$name compiles, passes tsc and is served with its schemas unchanged", async ({ tools }) => {
  const specs = tools.map(({ name, description, inputSchema, outputSchema }) => [
    name,
    { description, inputSchema, outputSchema },
  ]);
  const { dir, server } = await build({ "specs/a.yaml": stringify({ tools: Object.fromEntries(specs) }) });
  expect(typeErrors(dir)).toBe("");
  const served = (await (await connect(server)).request("tools/list")).tools;
  expect(
    Object.fromEntries(
      served.map(({ name, description, inputSchema, outputSchema }) => [
        name,
        { description, inputSchema, outputSchema },
      ]),
    ),
  ).toEqual(Object.fromEntries(specs));
});
