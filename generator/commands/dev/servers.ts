// Starts and ends the processes behind one connection.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { errorMessage } from "toolwright/internal/compiler";
import { type BuildReport, Router } from "toolwright/internal/dev";
import { generate } from "../../compile.js";
import { Child } from "./child.js";
import type { DevFlags } from "./flags.js";
import { say } from "./watch.js";

export class Servers {
  /** A server that ended by itself is started again only when it is needed, so that a crash cannot loop. */
  readonly router: Router = new Router(() => {
    this.#inTurn(async () => this.router.current ?? ((await this.#startBuild()) || this.#startEmpty())).catch((error) =>
      this.router.fail(undefined, errorMessage(error)),
    );
  });
  readonly #living = new Set<Child>();
  #lastStart: Promise<unknown> = Promise.resolve();
  #isClosed = false;
  #emptyProject: string | undefined;
  #report: BuildReport | undefined;

  constructor(
    private readonly projectDir: string,
    private readonly flags: DevFlags,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    process.on("exit", () => {
      for (const child of this.#living) child.kill();
      if (this.#emptyProject) fs.rmSync(this.#emptyProject, { recursive: true, force: true });
    });
  }

  /** Makes the latest build the current server. If that does not start, the current one stays. */
  swap(): Promise<boolean> {
    return this.#inTurn(() => this.#startBuild());
  }

  /** Until a build starts, a server with no tools lets clients connect, and holds the same guards. */
  async ensureOne(): Promise<void> {
    await this.#inTurn(async () => this.router.current ?? this.#startEmpty());
  }

  /** For the pages that are open. */
  announce(report: BuildReport): void {
    this.#report = report;
    this.router.current?.tell({ type: "built", report });
  }

  /** Lets calls finish, and resolves when every process has ended. */
  async close(): Promise<void> {
    await this.#inTurn(async () => (this.#isClosed = true));
    for (const child of this.#living) child.end("stop");
    await Promise.all(Array.from(this.#living, ({ ended }) => ended));
    this.router.fail(undefined, "The server is shutting down.");
  }

  cancelCalls(): void {
    for (const child of this.#living) child.end("cancel");
  }

  /** One at a time, so that an older build never replaces a newer one. */
  #inTurn<T>(start: () => Promise<T>): Promise<T> {
    return (this.#lastStart = this.#lastStart.then(start, start));
  }

  async #startBuild(): Promise<boolean> {
    try {
      await this.#start(this.projectDir, this.flags.forServer, this.env);
      return true;
    } catch (error) {
      if (!this.#isClosed) say(errorMessage(error));
      return false;
    }
  }

  async #startEmpty(): Promise<void> {
    if (!this.#emptyProject && !this.#isClosed) {
      this.#emptyProject = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-dev-"));
      fs.mkdirSync(path.join(this.#emptyProject, "specs"));
      const server = { name: "toolwright-dev", title: "Waiting for a build that starts" };
      fs.writeFileSync(path.join(this.#emptyProject, "specs/server.yaml"), JSON.stringify({ server }));
      await generate(this.#emptyProject);
    }
    await this.#start(this.#emptyProject!, this.flags.forEmptyServer, { ...this.env, MCP_ENABLE_TOOL_GROUPS: "" });
  }

  async #start(project: string, flags: readonly string[], env: NodeJS.ProcessEnv): Promise<void> {
    if (this.#isClosed) throw new Error("The server is shutting down.");
    const child = new Child([path.join(project, "dist/server.js"), ...flags], env, this.router);
    this.#living.add(child);
    void child.ended.then(() => this.#living.delete(child));
    this.router.limits = await child.ready;
    const port = this.flags.debuggerPort;
    for (const each of port === undefined ? [] : this.#living)
      each.tell({ type: "inspect", port: each === child ? port : undefined });
    if (this.#report) child.tell({ type: "built", report: this.#report });
    this.router.adopt(child);
    void child.ended.then((status) => {
      if (!child.isStopping) say(`The server ended (${status}). The next request or edit starts it again.`);
      this.router.fail(child, `The server ended during the request (${status}).`);
    });
  }
}
