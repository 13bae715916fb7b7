// The package as a user has it: packed, and installed by npm outside the checkout, with only its own dependencies.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { linkPackages, makeFolder, read, ROOT, run, writeFiles } from "./project.js";
import { startRegistry } from "./registry.js";

/** The folder whose `node_modules` holds it. */
export const INSTALL_DIR = path.join(process.env.TOOLWRIGHT_TEST_SCRATCH, "installed");
export const PACKAGE_DIR = path.join(INSTALL_DIR, "node_modules/toolwright");
export const INSTALL_MS = 300_000;

/** The first test file to call this installs it, and the others wait. So a run that does not need it does not pay. */
export async function installPackage() {
  const outcome = `${INSTALL_DIR}.outcome`;
  if (claim(INSTALL_DIR)) {
    const failure = await packAndInstall().then(() => "", String);
    fs.writeFileSync(`${outcome}.draft`, failure);
    fs.renameSync(`${outcome}.draft`, outcome);
  }
  while (!fs.existsSync(outcome)) await sleep(100);
  const failure = fs.readFileSync(outcome, "utf8");
  if (failure) throw new Error(failure);
}

function claim(folder) {
  try {
    fs.mkdirSync(folder);
    return true;
  } catch (error) {
    if (error.code === "EEXIST") return false;
    throw error;
  }
}

/** `TOOLWRIGHT_TARBALL` names another tarball. It lies in its own checkout, which supplies its dependencies. */
async function packAndInstall() {
  const given = process.env.TOOLWRIGHT_TARBALL && path.resolve(process.env.TOOLWRIGHT_TARBALL);
  const { shell, close } = await startRegistry(given ? path.dirname(given) : ROOT);
  try {
    writeFiles(INSTALL_DIR, { "package.json": '{ "type": "module" }' });
    await shell(INSTALL_DIR, `npm install "${given || (await pack(shell))}"`);
  } finally {
    close();
  }
}

/** From a copy, since packing builds afresh, and other tests are running this checkout's build. */
async function pack(shell) {
  const dir = makeFolder();
  const filter = (source) => !["node_modules", ".git", "build", "dist", "test"].includes(path.relative(ROOT, source));
  fs.cpSync(ROOT, dir, { recursive: true, filter });
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(dir, "node_modules"), "junction");
  return path.join(dir, (await shell(dir, "npm pack --silent")).trim());
}

/** A folder that sees the installed package, and `packages` of this repository, which that package does not see. */
export function makeUserFolder(files = {}, packages = []) {
  const dir = fs.mkdtempSync(path.join(INSTALL_DIR, "project-"));
  writeFiles(dir, files);
  linkPackages(dir, packages);
  return dir;
}

export function installedBin(name) {
  return path.join(PACKAGE_DIR, JSON.parse(read(PACKAGE_DIR, "package.json")).bin[name]);
}

/** Runs the installed compiler, which must succeed, and gives all that it printed. */
export function compileIn(cwd, ...args) {
  const { status, stdout, stderr } = run(installedBin("toolwright"), args, { cwd });
  if (status !== 0) throw new Error(`toolwright ${args.join(" ")} ended with ${status}:\n${stdout}${stderr}`);
  return stdout + stderr;
}
