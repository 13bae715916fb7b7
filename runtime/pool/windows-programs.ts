// Which file a name means on Windows, and how a batch file is started.
import childProcess, { type ChildProcess, type SpawnOptions } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ToolError } from "../contract/errors.js";
import { foldersOnPath } from "../system/programs.js";
import { systemProgram } from "./windows-trees.js";

const ENDINGS = [".com", ".exe", ".bat", ".cmd"];
/** cmd.exe reads 8,191 characters, and a batch file adds its own to the arguments that it passes on. */
const LONGEST_LINE = 7800;

type Launcher = (args: string[], options: SpawnOptions) => ChildProcess;

export async function windowsLauncher(
  program: string,
  { cwd, env }: Pick<SpawnOptions, "cwd" | "env">,
): Promise<Launcher> {
  const folder = path.resolve(cwd?.toString() ?? "");
  const file = find(program, folder, withoutTwins(env));
  if (!/\.(bat|cmd)$/i.test(file))
    return (args, options) => childProcess.spawn(file, args, { ...options, env: withoutTwins(options.env) });
  const { default: crossSpawn } = await import("cross-spawn");
  // Hosts leave this variable out, and the library would then take a cmd.exe from the working folder.
  process.env.comspec ||= systemProgram("cmd.exe");
  return (args, options) => {
    checkBatchCall(file, args, folder);
    // npm's batch files run a bare `node`, which cmd.exe would look for in the working folder first.
    const variables = withoutTwins({ NoDefaultCurrentDirectoryInExePath: "1", ...options.env });
    return crossSpawn(file, args, { ...options, env: variables });
  };
}

/** Windows itself would look for a bare name in the working folder first, which is the workspace. */
function find(program: string, cwd: string, env: NodeJS.ProcessEnv): string {
  const isBare = !/[\\/:]/.test(program);
  const [, searchPath] = Object.entries(env).find(([name]) => name.toUpperCase() === "PATH") ?? [];
  const endings = ENDINGS.includes(path.extname(program).toLowerCase()) ? [""] : ENDINGS;
  const found = (isBare ? foldersOnPath(searchPath) : [cwd])
    .flatMap((folder) => endings.map((ending) => path.resolve(folder, program + ending)))
    .find(isThere);
  if (found === undefined && isBare) throw Object.assign(new Error(`${program} is not on PATH.`), { code: "ENOENT" });
  return found ?? program;
}

function isThere(file: string): boolean {
  try {
    // The Store's programs are links that cannot be followed.
    return fs.lstatSync(file, { throwIfNoEntry: false })?.isDirectory() === false;
  } catch {
    return false;
  }
}

/** `Path` and `PATH` are one variable, and the later counts. Node would go by the alphabet. */
function withoutTwins(env: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  return Object.fromEntries(new Map(Object.entries(env).map((entry) => [entry[0].toUpperCase(), entry])).values());
}

function checkBatchCall(file: string, args: readonly string[], cwd: string): void {
  const refuse = (cause: string): never => {
    throw new ToolError(`${path.basename(file)} was not started. It is a batch file, and cmd.exe ${cause}.`, {
      code: "no-program",
    });
  };
  const broken = args.findIndex((word) => /[\r\n]/.test(word));
  if (broken >= 0) refuse(`cannot pass on the line break in argument ${broken + 1}`);
  // As long as they can become when they are escaped.
  const line = [file, ...args].join("   ").replace(/%/g, "%".repeat(8)).replace(/["\\]/g, "$&$&");
  if (line.length > LONGEST_LINE) refuse("cannot pass on arguments this long");
  // It would warn, and then run in the Windows folder.
  if (cwd.startsWith("\\\\")) refuse(`cannot work in the network folder ${cwd}`);
}
