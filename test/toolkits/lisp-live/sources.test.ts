import path from "node:path";
import { expect, test } from "vitest";
import { ROOT, snapshot } from "../../support/project.js";

test("no name is defined twice in the worker, whose files share one package", () => {
  const texts = Object.values(snapshot(path.join(ROOT, "handlers/lisp/worker")));
  // One that follows a feature expression has a twin for other systems.
  const definitions = texts
    .join("\n")
    .matchAll(/(?<!^#[+-].*\n)^\(def(?:un|macro|generic|var|parameter|constant) ([^\s()]+)/gm);
  const names = Array.from(definitions, ([, name]) => name);
  expect(names.length).toBeGreaterThan(100);
  expect(names.filter((name, index) => names.indexOf(name) < index)).toEqual([]);
});
