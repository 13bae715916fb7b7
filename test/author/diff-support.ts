import { expect } from "vitest";
import { parse, stringify } from "yaml";
import { changesBetween } from "../../generator/commands/diff/index.js";
import { catalogOf } from "../../generator/emit/catalog.js";
import { buildModel } from "../../generator/model/build.js";
import { Diagnostics } from "../../generator/spec/diagnostics.js";
import { loadSpecs } from "../../generator/spec/load.js";
import { makeFolder } from "../support/project.js";

export function catalogIn(dir) {
  const diagnostics = new Diagnostics();
  const model = buildModel(dir, loadSpecs(dir, diagnostics), diagnostics);
  expect(diagnostics.all).toEqual([]);
  return JSON.parse(JSON.stringify(catalogOf(model)));
}

export const catalog = (spec) => catalogIn(makeFolder({ "specs/a.yaml": stringify(spec) }));

export const told = (before, after) => changesBetween(before, after).map(({ verdict, text }) => `${verdict} ${text}`);
export const spec = (text) => parse(`{ ${text} }`);
export const tool = (text, name = "t") => ({
  tools: { [name]: { description: "d", hints: ["additive"], ...spec(text) } },
});
