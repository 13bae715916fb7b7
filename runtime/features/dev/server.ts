// The transport of a server behind `dev`. All of the protocol runs here, with the guards, as on any other server.
import { ANONYMOUS } from "../../contract/principal.js";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import { createHandler } from "../../protocol/http/handler.js";
import type { HttpOptions } from "../../protocol/http/types.js";
import { DEFAULT_HOST, type StartOptions } from "../../transports/host.js";
import type { Listener } from "../../transports/listener.js";
import { currentJob, Job, tellDev, type Transport } from "./job.js";
import type { DevPlugin, ToServer } from "./messages.js";
import { changingLists } from "./plugin.js";
import { LastingSessions } from "./sessions.js";
import { stdio } from "./stdio.js";

export class DevServer {
  #sessions: LastingSessions | undefined;
  readonly plugin: DevPlugin = { ...changingLists, http: async () => ({ sessions: this.#sessions }) };

  async listen(dispatcher: Dispatcher, start: StartOptions, options: HttpOptions): Promise<Listener> {
    const { limits, sessions, log } = dispatcher.parts;
    const transport = start.transport === "http" ? await this.#http(dispatcher, start, options) : stdio(dispatcher);
    const jobs = new Map<number, Job>();
    const ended = new Promise<void>((end) => {
      const take = async (message: ToServer): Promise<void> => {
        if (message.type === "job") {
          const job = new Job(message.id, message.isResumed);
          jobs.set(job.id, job);
          await currentJob.run(job, () => transport.serve(message.request, job));
        } else if (message.type === "close") {
          jobs.get(message.id)?.close();
          jobs.delete(message.id);
        } else if (message.type === "session") transport.restore(message);
        else if (message.type === "built") this.plugin.report = message.report;
        else if (message.type === "inspect") await (await import("./inspector.js")).inspectAt(message.port);
        else if (message.type === "stop") await transport.finish().then(() => end());
        else end();
      };
      process.on("disconnect", end);
      process.on(
        "message",
        (message: ToServer) => void take(message).catch((error) => log.failure("request.failed", error)),
      );
    });
    // Each server counts its questions from 1.
    sessions.tokenPrefix += `${process.pid}-`;
    tellDev({ type: "ready", limits, questionPrefix: sessions.tokenPrefix });
    // Messages leave in order, so all have left once an empty one has.
    const close = (): Promise<void> => new Promise((resolve) => setImmediate(() => process.send!({}, () => resolve())));
    return { url: "dev:", ended, stopListening() {}, close };
  }

  async #http(dispatcher: Dispatcher, { host = DEFAULT_HOST }: StartOptions, options: HttpOptions): Promise<Transport> {
    const sessions = (this.#sessions = new LastingSessions(dispatcher));
    const handle = await createHandler(dispatcher, { transport: "http", host }, options);
    return {
      serve: ({ http, body }, job) => handle({ ...http!, principal: ANONYMOUS, readBody: async () => body }, job),
      restore: (news) => sessions.restore(news),
      finish: () => dispatcher.drain(),
    };
  }
}
