import { expect, test } from "vitest";
import { check } from "../../generator/compile.js";
import { build, makeFolder, ROOT, snapshot, typeErrors } from "../support/project.js";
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
  expect(JSON.stringify(committed)).not.toMatch(new RegExp(`node_modules|toolkits|${ROOT.replaceAll("\\", "/")}`));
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
