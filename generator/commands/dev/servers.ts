// The row of servers behind one connection: the current one, and older ones that still have calls.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { errorMessage, getOwn, type JsonObject } from "toolwright/internal/compiler";
import { generate } from "../../compile.js";
import type { Child, Launch } from "./child.js";
import type { DevFlags } from "./flags.js";
import { say } from "./watch.js";

/** How long a replaced server waits for a person to answer its question, or for a client to ask after its task. */
const ANSWER_MS = 10 * 60_000;

/** A server's process, and a transport's way to it. */
export interface Link {
  child: Child;
  /** Rejects if the server does not start. */
  ready: Promise<unknown>;
}

export interface Transport<Own extends Link> {
  start(launch: Launch): Own;
  /** Moves what lasts to a new server, and tells clients that the lists changed. Requests wait meanwhile. */
  adopt(link: Own): Promise<void>;
}

export class Servers<Own extends Link> {
  readonly #living = new Set<Own>();
  /** By `requestState` or task id, which only the server that gave it out can read. */
  readonly #asking = new Map<unknown, { link: Own; release: () => void; timer: NodeJS.Timeout }>();
  #current: Promise<Own> | undefined;
  #emptyProject: string | undefined;
  #isClosed = false;

  constructor(
    private readonly transport: Transport<Own>,
    private readonly launch: Launch,
    private readonly flags: DevFlags,
  ) {}

  /** Makes the latest build the current server. If that does not start, the current one stays. */
  async swap(): Promise<boolean> {
    const next = await this.#tryBuild();
    if (next) await this.#replaceWith(Promise.resolve(next));
    return next !== undefined;
  }

  /** Until a build starts, a server with no tools lets clients connect, and holds the same guards. */
  async ensureOne(): Promise<void> {
    if (!this.#current) await this.#replaceWith(this.#startEmpty());
  }

  /** A server that ended by itself is started again only when it is needed, so that a crash cannot loop. */
  async current(): Promise<Own> {
    const seen = this.#current!;
    const link = await seen.catch(() => undefined);
    if (this.#current !== seen) return this.current();
    if (link && !link.child.hasEnded) return link;
    return this.#replaceWith(this.#tryBuild().then((next) => next ?? this.#startEmpty()));
  }

  /** The server for a client's message: the one that asked, if it carries answers, and else the current one. */
  async route(message: unknown): Promise<Own> {
    const [state, taskId] = ["requestState", "taskId"].map((name) => getOwn(getOwn(message, "params"), name));
    const asker = this.#asking.get(state ?? taskId);
    if (!asker || asker.link.child.hasEnded) return this.current();
    if (state === undefined) {
      asker.timer.refresh();
      return asker.link;
    }
    this.#asking.delete(state);
    // By then the request holds the server itself.
    setImmediate(asker.release);
    return asker.link;
  }

  /** A call whose reply is a question or a task is still under way. */
  noteReply(link: Own, reply: JsonObject): void {
    const state = getOwn(reply.result, getOwn(reply.result, "resultType") === "task" ? "taskId" : "requestState");
    if (state === undefined) return;
    const release = link.child.hold();
    const timer = setTimeout(() => {
      this.#asking.delete(state);
      release();
    }, ANSWER_MS).unref();
    this.#asking.set(state, { link, release, timer });
  }

  numbered(number: number): Own | undefined {
    return [...this.#living].find(({ child }) => child.number === number);
  }

  /** Lets calls finish, and resolves when every process has ended. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const { child } of this.#living) child.stop();
    await Promise.all(Array.from(this.#living, ({ child }) => child.ended));
    if (this.#emptyProject) fs.rmSync(this.#emptyProject, { recursive: true, force: true });
  }

  cancelCalls(): void {
    for (const { child } of this.#living) child.cancel();
  }

  #replaceWith(starting: Promise<Own>): Promise<Own> {
    const earlier = this.#current?.catch(() => undefined);
    this.#current = Promise.all([starting, earlier]).then(async ([link, old]) => {
      await this.transport.adopt(link);
      old?.child.retire();
      return link;
    });
    return this.#current;
  }

  #tryBuild(): Promise<Own | undefined> {
    return this.#start(this.launch).catch((error: unknown) => {
      if (!this.#isClosed) say(errorMessage(error));
      return undefined;
    });
  }

  async #startEmpty(): Promise<Own> {
    if (!this.#emptyProject && !this.#isClosed) {
      this.#emptyProject = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-dev-"));
      fs.mkdirSync(path.join(this.#emptyProject, "specs"));
      const server = { name: "toolwright-dev", title: "Waiting for a build that starts" };
      fs.writeFileSync(path.join(this.#emptyProject, "specs/server.yaml"), JSON.stringify({ server }));
      await generate(this.#emptyProject);
    }
    return this.#start({
      program: path.join(this.#emptyProject ?? "", "dist/server.js"),
      flags: this.flags.forEmptyServer,
      env: { ...this.launch.env, MCP_ENABLE_TOOL_GROUPS: "" },
    });
  }

  async #start(launch: Launch): Promise<Own> {
    if (this.#isClosed) throw new Error("The server is shutting down.");
    const link = this.transport.start(launch);
    const { child } = link;
    this.#living.add(link);
    void child.ended.then(() => this.#living.delete(link));
    await link.ready;
    void child.ended.then((status) => {
      if (!child.isStopping) say(`The server ended (${status}). The next request or edit starts it again.`);
    });
    return link;
  }
}
