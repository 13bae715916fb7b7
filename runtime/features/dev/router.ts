// Gives each job to a server: the current one, unless it goes on with what an older one began.
import { RpcCode, RpcError } from "../../contract/errors.js";
import { getOwn, isObject, type JsonObject } from "../../contract/json.js";
import { DEFAULT_LIMITS } from "../../core/options.js";
import { type Channel, errorReply, idOf, parseMessage, type RequestId } from "../../protocol/messages.js";
import type { Forwarded, FromServer, ResponseCall, SessionNews, ToServer } from "./messages.js";

/** How long a replaced server waits for a person to answer its question, or for a client to ask after its task. */
const CLAIM_MS = 10 * 60_000;

export interface Server {
  readonly questionPrefix: string;
  tell(message: ToServer): void;
  /** It has been replaced, and has nothing left to do. */
  retire(): void;
}

interface Client {
  respond(call: ResponseCall): void;
  /** There is no `json` if no request awaits a reply. */
  fail(json: string | undefined): void;
}

interface Job {
  id: number;
  request: Forwarded;
  session: string | undefined;
  client: Client;
  isBatch: boolean;
  /** The requests that still await a reply. */
  awaited: Set<RequestId>;
  server?: Server | undefined;
  lasts?: boolean;
}

export class Router {
  current: Server | undefined;
  notices: Channel | undefined;
  limits = DEFAULT_LIMITS;
  readonly #servers = new Set<Server>();
  readonly #jobs = new Map<number, Job>();
  readonly #sessions = new Map<string, SessionNews>();
  readonly #claims = new Map<unknown, { server: Server; timer: NodeJS.Timeout }>();
  #taken = 0;

  /** `needsServer` is called when a job has to wait for `adopt`. */
  constructor(private readonly needsServer: () => void) {}

  /** Returns a function to call once the job is over, or its client has gone. */
  take(request: Forwarded, session: string | undefined, client: Client): () => void {
    const message = this.#read(request);
    const members = [message].flat().filter(isObject);
    const awaited = new Set(members.flatMap((member) => ("method" in member ? (idOf(member) ?? []) : [])));
    const job: Job = { id: ++this.#taken, request, session, client, awaited, isBatch: Array.isArray(message) };
    const server = members.map((member) => this.#ownerOf(member, session)).find(Boolean) ?? this.current;
    this.#jobs.set(job.id, job);
    if (server) this.#assign(job, server);
    else this.needsServer();
    this.#retireIdle();
    return () => {
      this.#jobs.delete(job.id);
      job.server?.tell({ type: "close", id: job.id });
      this.#retireIdle();
    };
  }

  /** Makes a server the current one, and hands it the sessions, the lasting streams and the jobs that wait. */
  adopt(server: Server): void {
    this.#servers.add((this.current = server));
    for (const news of this.#sessions.values()) server.tell(news);
    for (const job of this.#jobs.values()) if (job.lasts || !job.server) this.#assign(job, server);
    this.#retireIdle();
  }

  /** Fails the jobs of a server that has ended or, given none, those that wait for one. Lasting streams wait on. */
  fail(server: Server | undefined, cause: string): void {
    if (server) this.#servers.delete(server);
    if (server === this.current) this.current = undefined;
    for (const job of this.#jobs.values()) {
      if (job.server !== server) continue;
      job.server = undefined;
      if (server && job.lasts) continue;
      this.#jobs.delete(job.id);
      const replies = Array.from(job.awaited, (id) => errorReply(id, new RpcError(RpcCode.internal, cause)).json);
      job.client.fail(job.isBatch && replies.length > 0 ? `[${replies.join(",")}]` : replies[0]);
    }
  }

  hear(server: Server, message: FromServer): void {
    if (message.type === "notice") this.notices?.send(message.json);
    else if (message.type === "claim") {
      const timer = setTimeout(() => this.#claims.delete(message.key) && this.#retireIdle(), CLAIM_MS).unref();
      this.#claims.set(message.key, { server, timer });
    } else if (message.type === "session") {
      if (message.handshake) this.#sessions.set(message.token, message);
      // To an older server, a session may only seem idle.
      else if (server !== this.current || !this.#sessions.delete(message.token)) return;
      for (const other of this.#servers) if (other !== server) other.tell(message);
    } else if (message.type === "respond" || message.type === "lasts") {
      const job = this.#jobs.get(message.id);
      if (job?.server !== server) return;
      if (message.type === "respond") return job.client.respond(message.call);
      job.lasts = true;
      // There may have been a swap since it went out.
      if (this.current) this.#assign(job, this.current);
      this.#retireIdle();
    }
  }

  /** What cannot be read is the server's to refuse. */
  #read({ body }: Forwarded): unknown {
    try {
      return body?.length ? parseMessage(body, this.limits) : undefined;
    } catch {
      return undefined;
    }
  }

  #ownerOf({ id, method, params }: JsonObject, session: string | undefined): Server | undefined {
    if (method === undefined) return [...this.#servers].find((server) => String(id).startsWith(server.questionPrefix));
    if (method === "notifications/cancelled" && session !== undefined) {
      const cancelled = getOwn(params, "requestId") as RequestId;
      // It is let go here, since a server in an endless loop would never say that it is over.
      for (const job of this.#jobs.values()) {
        if (job.session !== session || !job.awaited.delete(cancelled)) continue;
        job.lasts = false;
        if (!job.server && !job.isBatch) job.client.fail(undefined);
        return job.server;
      }
    }
    const state = getOwn(params, "requestState");
    const claim = this.#claims.get(state ?? getOwn(params, "taskId"));
    // A state serves one request, and a task many.
    if (!this.#claims.delete(state)) claim?.timer.refresh();
    return claim && this.#servers.has(claim.server) ? claim.server : undefined;
  }

  #assign(job: Job, server: Server): void {
    if (job.server === server) return;
    job.server?.tell({ type: "close", id: job.id });
    job.server = server;
    server.tell({ type: "job", id: job.id, request: job.request, isResumed: job.lasts === true });
  }

  #retireIdle(): void {
    for (const server of this.#servers) {
      if (server === this.current) continue;
      const jobs = [...this.#jobs.values()].filter(({ awaited, request }) => awaited.size > 0 || request.http);
      if ([...jobs, ...this.#claims.values()].some((work) => work.server === server)) continue;
      this.#servers.delete(server);
      server.retire();
    }
  }
}
