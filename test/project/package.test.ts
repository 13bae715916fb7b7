// The package as people install it.
import { execSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import url from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { hasProgram } from "../support/programs.js";
import { makeFolder, ROOT } from "../support/project.js";
import { forThisTest } from "../support/server.js";
import { connect, dial } from "../support/wire.js";
import { linesIn } from "./manual.js";

const INSTALL_MS = 300_000;
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
);
const shell = (cwd, command) => execSync(command, { cwd, env, encoding: "utf8", stdio: "pipe" });

describe.runIf(hasProgram("git", "Install git."))("from a fresh clone", () => {
  let clone;
  beforeAll(() => {
    clone = makeFolder();
    const files = shell(ROOT, "git ls-files -z --cached --others --exclude-standard").split("\0");
    for (const file of files.filter((name) => name && fs.existsSync(path.join(ROOT, name))))
      fs.cpSync(path.join(ROOT, file), path.join(clone, file));
    shell(
      clone,
      "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm all",
    );
  });

  test.for([
    ["a git URL", () => `git+${url.pathToFileURL(clone).href}`],
    ["npm pack", () => path.join(clone, shell(clone, "npm pack --silent").trim())],
  ])("installed from %s, it makes a server and runs its own", { timeout: INSTALL_MS }, async ([, source]) => {
    const dir = makeFolder();
    for (const line of linesIn("docs/start.md").slice(0, 4))
      shell(
        dir,
        line
          .replace(/\S+\.tgz$/, () => `--prefer-offline --no-audit --no-fund "${source()}"`)
          .replace("npx", "npx --no"),
      );
    fs.appendFileSync(path.join(dir, "specs/server.yaml"), "include: [toolwright/files]\n");
    shell(dir, "npx --no toolwright generate");
    const wire = await connect(path.join(dir, "dist/server.js"), { args: ["--workspace", dir] });
    expect(await wire.data("greet", { name: "you" })).toEqual({ greeting: "Hello, you!" });
    expect((await wire.data("fs-read-file", { path: "package.json" })).text).toContain("toolwright");
    expect(shell(dir, "npx --no -- toolwright-server --version")).toMatch(/^toolwright \d/);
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
    expect(shell(clone, "git status --porcelain")).toBe("");
  });
});
