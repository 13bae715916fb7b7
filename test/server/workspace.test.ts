import fs from "node:fs";
import path from "node:path";
import url from "node:url";
import { Ajv2020 } from "ajv/dist/2020.js";
import { createContext } from "toolwright/testing";
import { describe, expect, test } from "vitest";
import { makeFolder, read, writeFiles } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";
import { useSampler } from "./sampler.js";

const sampler = useSampler();
const isPosix = process.platform !== "win32";

describe("path fields", () => {
  test("reach the handler as real paths, also under a root that is a link", async () => {
    const outer = makeFolder({ "real/a.txt": "" });
    fs.symlinkSync(path.join(outer, "real"), path.join(outer, "link"), "junction");
    const wire = await connect(sampler.server, { args: ["--workspace", path.join(outer, "link")] });
    expect(await wire.data("locate", { from: ["a.txt", path.join(outer, "link/a.txt")], to: "new/b.txt" })).toEqual({
      from: [path.join(outer, "real/a.txt"), path.join(outer, "real/a.txt")],
      to: path.join(outer, "real/new/b.txt"),
    });
  });

  test("that are optional and blank are left out", async () => {
    expect(await (await connect(sampler.server)).data("locate", { to: "" })).toEqual({});
  });

  test.runIf(isPosix)("are refused outside the root, however they get there", async () => {
    const outer = makeFolder({ "root/a.txt": "", "root-twin/b.txt": "" });
    fs.symlinkSync("../root-twin", path.join(outer, "root/out"));
    fs.symlinkSync("../root-twin/not-yet.txt", path.join(outer, "root/dangling"));
    const wire = await connect(sampler.server, { args: ["--workspace", path.join(outer, "root")] });
    for (const file of [
      "../root-twin/b.txt",
      path.join(outer, "root-twin"),
      "out/b.txt",
      "out/new/c.txt",
      "dangling",
    ]) {
      expect(errorCodeOf(await wire.call("locate", { to: file }))).toBe("outside-workspace");
      expect(errorCodeOf(await wire.call("locate", { from: ["a.txt", file] }))).toBe("outside-workspace");
    }
  });

  test("use the session's root, else the flag's, else the variable's, else the client's", async () => {
    const [variable, flag, client] = [makeFolder(), makeFolder({ "inner/a": "" }), makeFolder()];
    const offer = { capabilities: { roots: {} }, answer: () => ({ roots: [{ uri: url.pathToFileURL(client).href }] }) };
    const rootWith = async (options) => (await (await connect(sampler.server, options)).data("locate", { to: "." })).to;
    const withVariable = { ...offer, env: { MCP_PROJECT_ROOT: variable } };
    const withFlag = { ...withVariable, args: ["--workspace", flag] };
    await expect(rootWith()).rejects.toThrow("No workspace root is set");
    expect(await rootWith(offer)).toBe(client);
    expect(await rootWith(withVariable)).toBe(variable);
    expect(await rootWith(withFlag)).toBe(flag);
    expect(await rootWith({ ...withFlag, initialize: { rootPath: path.join(flag, "inner") } })).toBe(
      path.join(flag, "inner"),
    );
    await expect(rootWith({ ...withFlag, initialize: { rootPath: client } })).rejects.toThrow("confined");
  });
});

describe("ctx.workspace", () => {
  test("of a read-only tool cannot write", async () => {
    const root = makeFolder();
    expect(errorCodeOf(await (await connect(sampler.server, { args: ["--workspace", root] })).call("sneak"))).toBe(
      "failed",
    );
    expect(fs.readdirSync(root)).toEqual([]);
  });

  test.runIf(isPosix)("replaces a file in one step, and keeps its mode", async () => {
    const root = makeFolder({ "run.sh": "old" });
    fs.chmodSync(path.join(root, "run.sh"), 0o751);
    const reader = fs.openSync(path.join(root, "run.sh"));
    await createContext({ root }).workspace.writeFile("run.sh", "new");
    expect([fs.readFileSync(reader, "utf8"), read(root, "run.sh")]).toEqual(["old", "new"]);
    expect(fs.statSync(path.join(root, "run.sh")).mode & 0o777).toBe(0o751);
    expect(fs.readdirSync(root)).toEqual(["run.sh"]);
    fs.closeSync(reader);
  });

  test("loses none of many updates at once", async () => {
    const root = makeFolder();
    const { workspace } = createContext({ root });
    await Promise.all(
      Array.from({ length: 20 }, () => workspace.update("tally", (old) => `${old?.toString() ?? ""}|`)),
    );
    expect(read(root, "tally")).toBe("|".repeat(20));
  });

  test("allowRead widens reading, and never writing", async () => {
    const library = makeFolder({ "a.txt": "text" });
    const file = path.join(library, "a.txt");
    const { workspace } = createContext({ root: makeFolder() });
    await expect(workspace.readText(file)).rejects.toThrow("outside the workspace");
    workspace.allowRead(library);
    expect(await workspace.readText(file)).toBe("text");
    await expect(workspace.writeFile(file, "")).rejects.toThrow("outside the workspace");
  });
});

describe("outputFile", () => {
  const listed = async (wire) => (await wire.request("tools/list")).tools.find((tool) => tool.name === "export-rows");

  test("saves the result, and both forms of result match the published schema", async () => {
    const root = makeFolder();
    const wire = await connect(sampler.server, { args: ["--workspace", root] });
    const tool = await listed(wire);
    const saved = await wire.data("export-rows", { outputFile: "out/rows.json" });
    expect(saved).toEqual({ outputFile: { path: "out/rows.json", size: 16 } });
    expect(read(root, "out/rows.json")).toBe('{"rows":[1,2,3]}');
    const matches = new Ajv2020({ strict: false }).compile(tool.outputSchema);
    expect([saved, await wire.data("export-rows"), {}].map((data) => matches(data))).toEqual([true, true, false]);
    expect(tool.annotations.readOnlyHint).toBe(false);
  });

  test("replaces only an untouched file of its own", async () => {
    const root = makeFolder({ "mine.txt": "precious" });
    const wire = await connect(sampler.server, { args: ["--workspace", root] });
    const codeOf = async (outputFile) => errorCodeOf(await wire.call("export-rows", { outputFile }));
    expect([await codeOf("mine.txt"), await codeOf("../x"), await codeOf("a"), await codeOf("a")]).toEqual([
      "file-exists",
      "outside-workspace",
      undefined,
      undefined,
    ]);
    writeFiles(root, { a: "edited since" });
    expect(await codeOf("a")).toBe("file-exists");
    expect(read(root, "mine.txt")).toBe("precious");
  });

  test("is gone under --read-only", async () => {
    const wire = await connect(sampler.server, { args: ["--workspace", makeFolder(), "--read-only"] });
    expect(await listed(wire)).toMatchObject({ annotations: { readOnlyHint: true } });
    expect((await listed(wire)).inputSchema.properties).toEqual({});
    expect(textOf(await wire.call("export-rows", { outputFile: "a" }))).toContain("outputFile: unknown field");
  });
});
