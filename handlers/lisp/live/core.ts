// The worker is saved as an SBCL core once, since loading it from source takes seconds.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { ToolError, type WorkerSetup } from "toolwright/runtime";
import { rename } from "../rename.js";
import { markUsed, pruneCores } from "./cache.js";

type SetupContext = Parameters<WorkerSetup>[1];

interface Built {
  program: string;
  core: string;
}

/** The deadline of a call stands still while its worker starts, so a program that hangs needs this one. */
const MOST_BUILD_MS = 180_000;
const SMALLEST_RUNTIME_BYTES = 100_000;

/** Gives a function that finds or builds the core. Workers that start together share one build. */
export function coreProvider(sbcl: string, context: SetupContext): () => Promise<Built> {
  let underWay: Promise<Built> | undefined;
  return () => (underWay ??= provide(sbcl, context).finally(() => (underWay = undefined)));
}

async function provide(sbcl: string, context: SetupContext): Promise<Built> {
  const program = findProgram(sbcl);
  const real = fs.realpathSync(program);
  const { mtimeMs, size } = fs.statSync(real);
  // A core runs only on the very runtime that saved it. A small file is a launcher, which stays the same when that changes.
  const version = size < SMALLEST_RUNTIME_BYTES ? await run(context, [program, "--version"]) : size;
  const identity = [path.basename(context.folder), version, real, mtimeMs, process.env.SBCL_HOME];
  const key = createHash("sha256").update(JSON.stringify(identity)).digest("hex").slice(0, 24);
  const core = path.join(context.cacheFolder, `${key}.core`);
  if (!markUsed(core)) await build(program, core, context);
  return { program, core };
}

async function build(program: string, core: string, context: SetupContext): Promise<void> {
  await fs.promises.mkdir(context.cacheFolder, { recursive: true });
  const draft = `${core}.${randomUUID()}.draft`;
  const options = ["--noinform", "--disable-ldb", "--no-sysinit", "--no-userinit", "--non-interactive"];
  try {
    // The file is named from its own folder, because SBCL would read brackets in a path as wildcards.
    const said = await run(context, [program, ...options, "--load", "build.lisp"], { TOOLWRIGHT_CORE: draft });
    if (!fs.existsSync(draft)) throw buildFailure(program, "saved no core", said);
    // Another server may have been quicker, with the same content.
    if (!fs.existsSync(core)) await rename(draft, core);
  } finally {
    await fs.promises.rm(draft, { force: true });
  }
  await pruneCores(context.cacheFolder);
}

/** Resolves with the end of what the program printed. */
async function run({ spawn, folder }: SetupContext, command: string[], env?: Record<string, string>): Promise<string> {
  const child = await spawn(command, { cwd: folder, env, stdio: ["ignore", "pipe", "pipe"] });
  let said = "";
  for (const stream of [child.stdout!, child.stderr!])
    stream.setEncoding("utf8").on("data", (text: string) => (said = (said + text).slice(-4000)));
  const timer = setTimeout(() => child.kill(), MOST_BUILD_MS).unref();
  const [code, signal] = await once(child, "close");
  clearTimeout(timer);
  if (code !== 0) throw buildFailure(command[0]!, `ended with ${signal ?? `exit code ${code}`}`, said);
  return said;
}

function buildFailure(program: string, problem: string, said: string): ToolError {
  return new ToolError(
    `The Lisp worker could not be built: ${program} ${problem}. It must be an SBCL with threads and its contribs; --sbcl PATH names another. It printed:\n${said.trim() || "nothing"}\n`,
    { code: "sbcl-failed" },
  );
}

function findProgram(name: string): string {
  const folders = path.basename(name) === name ? (process.env.PATH ?? "").split(path.delimiter).filter(Boolean) : [""];
  const endings = process.platform === "win32" ? ["", ".exe"] : [""];
  const found = folders
    .flatMap((folder) => endings.map((ending) => path.resolve(folder, name + ending)))
    .find(isProgram);
  if (found) return found;
  throw new ToolError(
    `This tool needs SBCL, and "${name}" was not found. Install it (Debian or Ubuntu: apt install sbcl; macOS: brew install sbcl; others: https://www.sbcl.org), or start the server with --sbcl PATH.`,
    { code: "no-sbcl" },
  );
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
