// Linux. The process gets an empty root with its layout mounted in it, and namespaces of its own.
import type { ChildProcess } from "node:child_process";
import fs from "node:fs";
import type { Duplex } from "node:stream";
import { errorMessage, ToolError } from "../contract/errors.js";
import { findProgram, foldersOnPath } from "../system/programs.js";
import { holdsHome } from "./installations.js";
import { layOut, type Rule } from "./layout.js";
import { holds } from "./links.js";
import { type Launch, type Mechanism, probe, type StartProcess, unavailable } from "./mechanism.js";
import { type Hold, hold } from "./placeholders.js";
import { HAS_FILTER, systemCallFilter } from "./seccomp.js";

const O_PATH = 0o10000000;
const POLL_MS = 5;
const EXIT_WAIT_MS = 200;

/** Root would otherwise keep the capabilities with which to undo its mounts. */
const ISOLATION =
  "--unshare-user --unshare-pid --unshare-ipc --cap-drop ALL --new-session --die-with-parent --proc /proc --dev /dev --tmpfs /tmp";

export async function bubblewrap(searchPath: string | undefined, workspace: string | undefined): Promise<Mechanism> {
  if (!HAS_FILTER) throw unavailable(`The sandbox works on x64 and arm64, and this is ${process.arch}.`);
  // A confined process may have put a program of that name where it can write.
  const isWritable = (folder: string): boolean =>
    folder.includes("/node_modules/") || (workspace !== undefined && !holdsHome(workspace) && holds(workspace, folder));
  const program = findProgram(
    "bwrap",
    foldersOnPath(searchPath).filter((folder) => !isWritable(folder)),
  );
  if (!program) throw unavailable('Install bubblewrap, as with "apt install bubblewrap" or "dnf install bubblewrap".');
  const mechanism: Mechanism = (launch, start) => run(program, launch, start);
  const system = layOut({});
  const rules = system.rules.map((rule) => ({ ...rule, isSystem: false }));
  const problem = await probe(mechanism, { ...system, rules });
  if (problem === undefined) return mechanism;
  throw unavailable(
    `${program} said: ${problem}\nInstall bubblewrap 0.10 or later, and allow it user namespaces, which a container or AppArmor may forbid.`,
  );
}

async function run(program: string, launch: Launch, start: StartProcess): Promise<ChildProcess> {
  const { command, env, cwd = "/tmp", layout } = launch;
  const [variablesFd, filterFd, infoFd] = [0, 1, 2].map((index) => launch.stdio.length + index) as [
    number,
    number,
    number,
  ];
  const mounts = new Mounts(infoFd + 1);
  try {
    // A write in a home folder under /tmp must fail too, and not vanish.
    const home = env.HOME?.startsWith("/tmp/") && !layout.rules.some(({ path }) => holds(path, env.HOME!)) && env.HOME;
    const args = [
      ...ISOLATION.split(" "),
      ...(layout.network ? [] : ["--unshare-net"]),
      ...(home ? ["--tmpfs", home] : []),
      ...layout.rules.flatMap((rule) => mounts.add(rule)),
      ...Array.from(layout.links, ([link, target]) => ["--symlink", target, link]).flat(),
      ...(layout.rules.some(({ path }) => holds(path, cwd)) ? [] : ["--dir", cwd]),
      ...[home || [], layout.rules.some(({ path }) => path === "/") ? [] : "/"]
        .flat()
        .flatMap((each) => ["--remount-ro", each]),
      ...["--chdir", cwd, "--args", variablesFd, "--seccomp", filterFd, "--info-fd", infoFd].map(String),
    ];
    const variables = variablesOf({ TMPDIR: "/tmp", ...env });
    const stdio: Launch["stdio"] = [...launch.stdio, "pipe", "pipe", "pipe", ...mounts.descriptors];
    const child = await start([program, ...args, "--", ...command], { env: {}, cwd: "/", stdio });
    const pipe = (descriptor: number): Duplex => (child.stdio.at(descriptor) as Duplex).on("error", () => {});
    pipe(variablesFd).resume().end(variables);
    pipe(filterFd)
      .resume()
      .end(systemCallFilter(layout.sockets.length > 0));
    supervise(child, pipe(infoFd), mounts.holds);
    return child;
  } catch (error) {
    for (const each of mounts.holds) each.release();
    throw error;
  } finally {
    for (const descriptor of mounts.descriptors) fs.closeSync(descriptor);
  }
}

/** Other users can read a command line, and in bwrap's own environment LD_PRELOAD would act before it confines. */
function variablesOf(env: Record<string, string>): string {
  const words = Object.entries(env).flatMap(([name, value]) => ["--setenv", name, value]);
  if (words.some((word) => word.includes("\0")))
    throw new ToolError("A variable holds a NUL character, which no program can be given.", { code: "bad-setting" });
  return words.map((word) => `${word}\0`).join("");
}

/** Another confined process could swap a folder for a link before bwrap gets to it, so bwrap is given the open file. */
class Mounts {
  readonly descriptors: number[] = [];
  readonly holds: Hold[] = [];

  constructor(private readonly firstFd: number) {}

  add(rule: Rule): string[] {
    if (rule.isSystem) return ["--ro-bind-try", rule.path, rule.path];
    try {
      if (rule.placeholder) this.holds.push(hold(rule));
      return (rule.placeholder ? this.holds.at(-1)!.paths : [rule.path]).flatMap((file) => {
        this.descriptors.push(fs.openSync(file, O_PATH));
        if (fs.readlinkSync(`/proc/self/fd/${this.descriptors.at(-1)}`) !== file) throw new Error("It has just moved.");
        return [
          rule.isWritable ? "--bind-fd" : "--ro-bind-fd",
          String(this.firstFd + this.descriptors.length - 1),
          file,
        ];
      });
    } catch (cause) {
      throw new ToolError(`The sandbox cannot mount ${rule.path}: ${errorMessage(cause)}`, { code: "confined", cause });
    }
  }
}

/** What must be done if the server exits first. */
const atExit = new Set<() => void>();
process.once("exit", () => atExit.forEach((cleanUp) => cleanUp()));

/** `child` is bwrap, whose child is the first process of the namespace, whose first child is the program. */
function supervise(child: ChildProcess, info: Duplex, held: readonly Hold[]): void {
  let said = "";
  info.setEncoding("latin1").on("data", (text: string) => (said += text));
  const first = (): string | undefined => /"child-pid": (\d+)/.exec(said)?.[1];

  // bwrap passes no signal on. It would die of one, and take the program with it unwarned.
  const signalOuter = child.kill.bind(child);
  child.kill = (signal = "SIGKILL") => {
    const isRunning = child.exitCode === null && child.signalCode === null;
    const pid = signal !== "SIGKILL" && isRunning && Number.parseInt(readProc(first(), `task/${first()}/children`), 10);
    try {
      return pid ? process.kill(pid, signal) : signalOuter(signal);
    } catch {
      return false;
    }
  };
  if (held.length === 0) return;

  // The first process is the last to end.
  const isEmpty = (): boolean => !/\) [^ZX] /.test(readProc(first(), "stat"));
  const release = (): void => {
    if (atExit.delete(hurry)) for (const each of held) each.release();
  };
  const hurry = (): void => {
    child.kill();
    for (const until = Date.now() + EXIT_WAIT_MS; Date.now() < until; ) if (isEmpty()) return release();
  };
  // The reply does not wait for this.
  const releaseOnceEmpty = (): void =>
    void setTimeout(() => (isEmpty() ? release() : releaseOnceEmpty()), POLL_MS).unref();
  atExit.add(hurry);
  child.once("close", releaseOnceEmpty);
}

function readProc(pid: string | undefined, file: string): string {
  try {
    return pid === undefined ? "" : fs.readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}
