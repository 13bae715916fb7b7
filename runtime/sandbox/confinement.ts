// A policy in one root: all that decides what a process is given.
import type { ChildProcess, SpawnOptions } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Environment } from "../contract/flags.js";
import { getOwn, type JsonObject } from "../contract/json.js";
import type { SandboxPolicy } from "../contract/sandbox-policy.js";
import { codeAround, programsFor } from "./installations.js";
import { type Access, layOut } from "./layout.js";
import type { Mechanism, StartProcess } from "./mechanism.js";
import { guardsIn, isGuardedName } from "./protected-paths.js";
import { isInside } from "./real-path.js";

const ALWAYS_PASSED = /^(PATH|LANG|LANGUAGE|LC_\w+|TZ)$/;
const SETTING = /\{config\.([^{}]+)\}/g;

/** What is the same for all of a server's processes. */
export interface Surroundings {
  env: Environment;
  config: JsonObject;
  isReadOnly: boolean;
  /** The operator's grants. */
  read: readonly string[];
  write: readonly string[];
  mechanism: () => Promise<Mechanism>;
}

export interface Area {
  root: string;
  /** The folder that the operator or the client chose. Some confined process may have written anywhere in it. */
  bound: string;
}

/** What one process needs beside its policy. All paths are absolute. */
export interface Needs {
  /** Its own files and folders, which it reads and cannot change. */
  code?: readonly string[];
  read?: readonly string[];
  write?: readonly string[];
  /** It stays from call to call, while the user goes on working. */
  isLasting?: boolean;
}

type ProcessOptions = Pick<SpawnOptions, "cwd" | "stdio"> & { env?: Environment };

export class Confinement {
  #guardedFiles: (readonly [file: string, identity: string])[] = [];

  constructor(
    private readonly surroundings: Surroundings,
    readonly policy: SandboxPolicy,
    private readonly area: Area | undefined,
    private readonly needs: Needs = {},
  ) {}

  get root(): string | undefined {
    return this.area?.root;
  }

  /** False once a protected path has been replaced from outside, which on Linux ends its protection. */
  get isIntact(): boolean {
    return this.#guardedFiles.every(([file, identity]) => identityOf(file) === identity);
  }

  /** The grants of the spec and the operator, as absolute paths. */
  get grants(): { read: string[]; write: string[] } {
    const { isReadOnly, read, write } = this.surroundings;
    const stated = this.policy.write.flatMap((grant) => this.#fill(grant));
    const writable = stated.filter((file) => !isReadOnly || fs.statSync(file, { throwIfNoEntry: false })?.isSocket());
    const readable = [...this.policy.read.flatMap((grant) => this.#fill(grant)), ...stated];
    return { read: [...readable.filter((file) => !writable.includes(file)), ...read], write: [...writable, ...write] };
  }

  needing(needs: Needs): Confinement {
    return new Confinement(this.surroundings, this.policy, this.area, needs);
  }

  /** Whether a real path in the root is one that write access leaves out. */
  protects(file: string): boolean {
    const { area } = this;
    if (!area) return false;
    const guarding = guardsIn(area, { isLasting: true }).filter((guard) => isInside(guard.path, file));
    const isLifted = (guarded: string): boolean =>
      this.grants.write.some((grant) => isInside(guarded, grant) && isInside(grant, file));
    if (guarding.length > 0) return !guarding.every((guard) => isLifted(guard.path));
    return isGuardedName(path.relative(area.bound, file));
  }

  async start(command: readonly string[], options: ProcessOptions, start: StartProcess): Promise<ChildProcess> {
    const { area, needs, policy, grants } = this;
    const mechanism = await this.surroundings.mechanism();
    const env = this.#variables(options.env);
    const cwd = options.cwd === undefined ? area?.root : path.resolve(String(options.cwd));
    const write = [...grants.write, ...(needs.write ?? [])];
    const untrusted = [area?.bound ?? [], write].flat();
    const code = (needs.code ?? []).flatMap(codeAround);
    const access: Access = {
      area,
      writesRoot: policy.writesWorkspace,
      network: policy.network,
      read: [...programsFor(command[0]!, env.PATH, cwd, untrusted), ...grants.read, ...(needs.read ?? [])],
      write,
      code,
      isLasting: needs.isLasting === true,
    };
    const layout = layOut(access);
    const { stdio = "pipe" } = options;
    const streams = [0, 1, 2].map((index) => (typeof stdio === "string" ? stdio : (stdio[index] ?? "pipe")));
    const more = typeof stdio === "string" ? [] : stdio.slice(3);
    const child = await mechanism({ command, env, cwd, stdio: [...streams, ...more] as never, layout }, start);
    this.#guardedFiles = layout.rules.flatMap((rule) => (rule.isGuard ? [[rule.path, identityOf(rule.path)]] : []));
    return child;
  }

  #variables(own: Environment = {}): Record<string, string> {
    const passed = Object.entries(this.surroundings.env).filter(
      ([name]) => ALWAYS_PASSED.test(name) || this.policy.env.includes(name),
    );
    // The folder is empty but for grants, which programs look for by this variable.
    const all = Object.entries({ HOME: os.homedir(), ...Object.fromEntries(passed), ...own });
    return Object.fromEntries(all.filter((entry): entry is [string, string] => entry[1] !== undefined));
  }

  /** A grant that names a setting with no value, or a place in a root that is not there, grants nothing. */
  #fill(grant: string): string[] {
    let texts = [grant];
    for (const [placeholder, name] of grant.matchAll(SETTING)) {
      const values = [getOwn(this.surroundings.config, name!) ?? []].flat().filter((value) => value !== "");
      texts = texts.flatMap((text) => values.map((value) => text.replace(placeholder, () => `${value as string}`)));
    }
    return texts.flatMap((text) => {
      const expanded = text.replace(/^~(?=\/|$)/, () => os.homedir());
      if (path.isAbsolute(expanded)) return path.resolve(expanded);
      return this.area ? path.resolve(this.area.root, expanded) : [];
    });
  }
}

function identityOf(file: string): string {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}
