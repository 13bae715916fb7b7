// Waits for a job. The queue and the history decide; the WebSocket only adds steps, and says when to look.
import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import { WebSocket } from "ws";
import type { Client } from "./client.js";
import type { Graph } from "./graphs.js";
import { type Finished, findJob, unknownJob } from "./jobs.js";

const POLL_MS = 500;
/** Some hosts give up on a call that is silent for long. */
const HEARTBEAT_MS = 5000;

type WaitContext = Pick<ReadOnlyContext, "progress" | "signal">;

interface Step {
  prompt_id: string;
  node: string;
  value: number;
  max: number;
}

export async function waitFor(client: Client, id: string, timeoutMs: number, ctx: WaitContext): Promise<Finished> {
  const end = performance.now() + timeoutMs;
  const progress = new Progress(ctx.progress);
  let graph: Graph = {};
  using news = new News(client, (step) => step.prompt_id === id && progress.step(step, graph[step.node]?.class_type));
  for (;;) {
    const job = await findJob(client, id).catch((error: unknown) => {
      throw error instanceof ToolError ? stillThere(id, error.message, error.code) : error;
    });
    if (!job) throw unknownJob(id);
    if (job.state === "finished") return succeeded(id, job.entry);
    graph = job.graph;
    const state = job.state === "queued" ? `queued behind ${job.ahead}` : "running";
    progress.state(state);
    const leftMs = end - performance.now();
    if (leftMs <= 0) throw stillThere(id, `After ${timeoutMs} ms the job is still ${state}.`, "wait-timeout");
    await news.next(Math.min(POLL_MS, leftMs));
    ctx.signal.throwIfAborted();
  }
}

function stillThere(id: string, problem: string, code: string | undefined): ToolError {
  const advice = `The job was not cancelled: give prompt_id ${id} to comfyui_wait or comfyui_cancel.`;
  return new ToolError(`${problem} ${advice}`, { code, data: { prompt_id: id } });
}

/** A job that failed has outputs too, so only its status tells. */
function succeeded(id: string, entry: Finished): Finished {
  if (entry.status?.status_str !== "error") return entry;
  const events = new Map(entry.status.messages);
  const failure = events.get("execution_error");
  if (!failure && events.has("execution_interrupted"))
    throw new ToolError(`Job ${id} was stopped before it finished.`, { code: "job-cancelled" });
  const { node_id, node_type, exception_type, exception_message = "" } = failure ?? {};
  const cause = failure ? ` in node ${node_id} (${node_type}): ${exception_type}: ${exception_message.trim()}` : ".";
  throw new ToolError(`Job ${id} failed${cause}`, { code: "job-failed", data: { prompt_id: id, node_id, node_type } });
}

/** Progress must rise, whereas each node counts its steps from the start. */
class Progress {
  #done = 0;
  #total: number | undefined;
  #message = "";
  #state = "";
  #reportedAt = 0;
  #earlierSteps = 0;
  #last: Step | undefined;

  constructor(private readonly report: WaitContext["progress"]) {}

  state(state: string): void {
    if (state !== this.#state && !this.#last) this.#tell(0, state);
    else if (performance.now() - this.#reportedAt > HEARTBEAT_MS) this.#tell(0, this.#message);
    this.#state = state;
  }

  step(step: Step, nodeType = `node ${step.node}`): void {
    if (this.#last && (step.node !== this.#last.node || step.value < this.#last.value))
      this.#earlierSteps += this.#last.max;
    this.#last = step;
    this.#total = this.#earlierSteps + step.max;
    this.#tell(this.#earlierSteps + step.value, `${nodeType}: step ${step.value} of ${step.max}`);
  }

  #tell(steps: number, message: string): void {
    this.#done = Math.max(steps, this.#done + 1 / 1024);
    [this.#message, this.#reportedAt] = [message, performance.now()];
    this.report(this.#done, this.#total && Math.max(this.#total, this.#done), message);
  }
}

/** Jobs are submitted with no client id, so ComfyUI sends their steps to every socket, and two waits displace nothing. */
class News implements Disposable {
  readonly #socket: WebSocket;
  #hasNews = false;
  #wake = (): void => {};

  constructor(client: Client, onStep: (step: Step) => unknown) {
    this.#socket = new WebSocket(client.urlOf("/ws").href.replace("http", "ws"));
    // A proxy may not carry WebSockets, and polling does without.
    this.#socket.on("error", () => {});
    this.#socket.on("message", (bytes: Buffer, isPreview) => {
      const { type, data } = isPreview ? {} : parsed(bytes);
      if (type === "progress" && data) onStep(data);
      if (type !== "status") return;
      this.#hasNews = true;
      this.#wake();
    });
  }

  /** Resolves when the queue has changed, or after the time. */
  async next(mostMs: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    if (!this.#hasNews) await new Promise<void>((resolve) => (timer = setTimeout((this.#wake = resolve), mostMs)));
    clearTimeout(timer);
    this.#hasNews = false;
  }

  [Symbol.dispose](): void {
    this.#socket.terminate();
  }
}

/** Custom nodes send what they like. */
function parsed(bytes: Buffer): { type?: string; data?: Step } {
  try {
    return { ...JSON.parse(bytes.toString()) };
  } catch {
    return {};
  }
}
