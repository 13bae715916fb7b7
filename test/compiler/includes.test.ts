import { expect, test } from "vitest";
import { check } from "../../generator/compile.js";
import { build, makeFolder, ROOT, run, snapshot, typeErrors } from "../support/project.js";
import { connect, textOf } from "../support/wire.js";

const library = (folder, name, idType) => ({
  [`${folder}/specs/a.yaml`]: `server: { name: ignored, setup: ../setup.ts }
schemas: { Id: ${idType} }
tools:
  ${name}: { description: d, hints: [read-only], input: { id: Id } }`,
  [`${folder}/setup.ts`]: `export default () => ({ from: "${name}" });`,
  [`${folder}/handlers/${name}.ts`]: "export default ({ id }: any, ctx: any) => `${ctx.services.from} ${typeof id}`;",
});

test("a bundled group, a folder and a package are served together, each with its own schemas and services", async () => {
  const { dir, server } = await build({
    "specs/a.yaml":
      "server: { name: mine }\ninclude: [toolwright/files, ../shared, ./nested, '@acme/kit']\nschemas: { Id: boolean }",
    ...library("shared", "near", "integer"),
    ...library("specs/nested", "nested", "integer"),
    ...library("node_modules/@acme/kit", "far", "string"),
  });
  const wire = await connect(server, { args: ["--workspace", makeFolder({ a: "text" })] });
  expect(wire.greeting.serverInfo.name).toBe("mine");
  const texts = await Promise.all(
    ["near", "nested", "far"].map(async (name) => textOf(await wire.call(name, { id: "5" }))),
  );
  expect(texts).toEqual(["near number", "nested number", "far string"]);
  expect(textOf(await wire.call("fs-read-file", { path: "a" }))).toBe("text");

  const committed = Object.entries(snapshot(dir)).filter(
    ([file]) => /^(generated|docs)/.test(file) && !file.endsWith(".mjs"),
  );
  expect(JSON.stringify(committed)).not.toMatch(
    new RegExp(`node_modules|handlers/files|${ROOT.replaceAll("\\", "/")}`),
  );
  expect(typeErrors(dir)).toBe("");
});

test("an include's schemas are private, its tool names are not, and includes may form a ring", async () => {
  const { diagnostics } = await check(
    makeFolder({
      "specs/a.yaml":
        "include: [../shared]\nschemas: { Mine: Id }\ntools:\n  near: { description: d, hints: [read-only] }",
      ...library("shared", "near", "integer"),
      "shared/specs/ring.yaml": "include: [../..]",
    }),
  );
  expect(diagnostics.filter(({ severity }) => severity === "error").map(({ code }) => code)).toEqual([
    "duplicate",
    "unknown-type",
  ]);
});

const KIT = {
  "kit/specs/a.yaml": `groups:
  main: { setup: ../setup.ts }
config:
  place: { type: string, default: here, env: PLACE, flag: place, group: main }
  size: { type: integer, default: 1 }
tools:
  where: { group: main, description: d, hints: [read-only], cli: kit where }
  other: { description: d, hints: [read-only], handler: ../handlers/where.ts }`,
  "kit/setup.ts": "export default (config: any) => ({ place: config.place });",
  "kit/handlers/where.ts": "export default (_: any, ctx: any) => [ctx.services.place, ctx.config, ctx.groups];",
};

test("with prefixes, packages whose names collide serve side by side, each with its own settings", async () => {
  const include = [
    { from: "../kit", prefix: "a-", tools: ["where"], config: { size: 5 } },
    { from: "../kit", prefix: "b_" },
  ];
  const { dir, server } = await build({ "specs/a.yaml": JSON.stringify({ include }), ...KIT });
  expect(typeErrors(dir)).toBe("");
  const wire = await connect(server, { args: ["--a-place", "left"], env: { B_PLACE: "right" } });
  expect(await wire.toolNames()).toEqual(["a-where", "b_other", "b_where"]);
  expect(JSON.parse(textOf(await wire.call("a-where")))).toEqual(["left", { place: "left", size: 5 }, ["main"]]);
  expect(JSON.parse(textOf(await wire.call("b_where")))).toEqual(["right", { place: "right", size: 1 }, ["main"]]);
  expect(run(server, ["--set", "a-size=2"]).stderr).toContain("Unknown setting");
  expect(run(server, ["--groups", "a-main", "a-kit", "where"]).status).toBe(0);
});

test.for([
  [{ tools: ["wehre"] }, 'Did you mean "where"?'],
  [{ config: { szie: 1 } }, 'Did you mean "size"?'],
  [{ config: { size: "big" } }, "expected an integer"],
])("the include %j is a compile error", async ([options, message]) => {
  const { diagnostics } = await check(
    makeFolder({ "specs/a.yaml": JSON.stringify({ include: [{ from: "../kit", ...options }] }), ...KIT }),
  );
  expect(diagnostics).toMatchObject([{ file: "specs/a.yaml", message: expect.stringContaining(message) }]);
});
