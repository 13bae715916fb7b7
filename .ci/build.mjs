// Builds the compiler into build/. On a fresh clone it first installs the npm packages.
import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import url from "node:url";

const root = path.dirname(path.dirname(url.fileURLToPath(import.meta.url)));
// stdout is left to the command that follows, which may be `npm pack`.
const options = { cwd: root, stdio: ["ignore", 2, 2] };
const { dependencies, devDependencies } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
const isInstalled = (name) => fs.existsSync(path.join(root, "node_modules", name, "package.json"));

try {
  // With scripts, `prepare` would run this file again.
  if (!Object.keys({ ...dependencies, ...devDependencies }).every(isInstalled)) {
    execSync("npm ci --ignore-scripts --include=dev --no-audit --no-fund --no-dry-run --location=project", options);
  }
  fs.rmSync(path.join(root, "build"), { recursive: true, force: true });
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json"], options);
  execFileSync(process.execPath, ["build/generator/store-parts.js"], options);
  fs.chmodSync(path.join(root, "build/generator/cli/main.js"), 0o755);
} catch (error) {
  console.error(`The build failed: ${error.message}`);
  process.exit(1);
}
