// The package as people install it.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import url from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { INSTALL_MS } from "../support/installed.js";
import { hasProgram } from "../support/programs.js";
import { makeFolder, read, ROOT, writeFiles } from "../support/project.js";
import { startRegistry } from "../support/registry.js";
import { forThisTest } from "../support/server.js";
import { connect, dial } from "../support/wire.js";
import { linesIn } from "./manual.js";

describe.runIf(hasProgram("git", "Install git."))("from a fresh clone", () => {
  let clone, env, shell;
  beforeAll(async () => {
    const registry = await startRegistry(ROOT);
    ({ env, shell } = registry);
    clone = makeFolder();
    const files = (await shell(ROOT, "git ls-files -z --cached --others --exclude-standard")).split("\0");
    for (const file of files.filter((name) => name && fs.existsSync(path.join(ROOT, name))))
      fs.cpSync(path.join(ROOT, file), path.join(clone, file));
    // The registry's tarballs are made from installed files, so they have other checksums.
    writeFiles(clone, { "package-lock.json": read(ROOT, "package-lock.json").replace(/^ *"integrity": .*,\n/gm, "") });
    await shell(
      clone,
      "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm all",
    );
    return registry.close;
  });

  test.for([
    ["a git URL", () => `git+${url.pathToFileURL(clone).href}`],
    ["npm pack", async () => path.join(clone, (await shell(clone, "npm pack --silent")).trim())],
  ])("installed from %s, it makes a server and runs its own", { timeout: INSTALL_MS }, async ([, source]) => {
    const [dir, from] = [makeFolder(), await source()];
    for (const line of linesIn("docs/start.md").slice(0, 4))
      await shell(dir, line.replace(/\S+\.tgz$/, () => `"${from}"`).replace("npx", "npx --no"));
    fs.appendFileSync(path.join(dir, "specs/server.yaml"), "include: [toolwright/files]\n");
    await shell(dir, "npx --no toolwright generate");
    const wire = await connect(path.join(dir, "dist/server.js"), { args: ["--workspace", dir] });
    expect(await wire.data("greet", { name: "you" })).toEqual({ greeting: "Hello, you!" });
    expect((await wire.data("fs-read-file", { path: "package.json" })).text).toContain("toolwright");
    expect(await shell(dir, "npx --no -- toolwright-server --version")).toMatch(/^toolwright \d/);
    expect(await (await connect(path.join(dir, "node_modules/toolwright/dist/server.js"))).toolNames()).toContain(
      "fs-read-file",
    );
  });

  test("npm start serves the bundled tools", { timeout: INSTALL_MS }, async () => {
    const child = spawn("npm start -- --port 0", { cwd: clone, env, shell: true, detached: true });
    forThisTest({ close: () => process.kill(-Number(child.pid)) });
    let printed = "";
    child.stderr.on("data", (text) => (printed += text));
    await expect.poll(() => printed, { timeout: INSTALL_MS }).toMatch(/listening on \S+\n/);
    expect(await (await dial(/listening on (\S+)/.exec(printed)[1])).toolNames()).toContain("fs-read-file");
    expect(await shell(clone, "git status --porcelain")).toBe("");
  });
});
