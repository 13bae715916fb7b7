import { expect, test } from "vitest";
import { check } from "../../generator/compile.js";
import { makeFolder } from "../support/project.js";

test.for([
  ["comfyui", ["comfyChromaDtype", "comfyUrl"]],
  ["desktop", ["desktopDisplay"]],
  ["image", ["chromiumPath"]],
])("the %s group can be included alone with its settings, and is off by default", async ([name, settings]) => {
  const { model, diagnostics } = await check(makeFolder({ "specs/a.yaml": `include: [toolwright/${name}]` }));
  expect(diagnostics).toEqual([]);
  expect(model.groups).toMatchObject([{ name, enabled: false }]);
  expect(model.settings.map((setting) => setting.name).toSorted()).toEqual(settings);
});
