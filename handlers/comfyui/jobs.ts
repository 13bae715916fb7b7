// Putting a job in ComfyUI's queue, finding it, and taking it out.
import { ToolError } from "toolwright/runtime";
import type { Client } from "./client.js";
import type { Graph } from "./graphs.js";

/** ComfyUI keeps `extra_data` with a job, so it tells ours from others' even after a restart. The spec sends it too. */
const OURS = { submitted_by: "toolwright" };
/** Before this release, /interrupt ignored the id and stopped whichever job was running. */
const FIRST_TO_READ_ID = "0.3.57";

type QueueItem = [number: number, id: string, graph: Graph, extra: Partial<typeof OURS>];

export interface Finished {
  /** By node, then by a kind that the node chooses, such as `images`, `audio`, `latents` or `text`. */
  outputs: Record<string, Record<string, unknown>>;
  status: { status_str: string; messages: [event: string, details: Record<string, string>][] } | null;
}

export type Job =
  | { state: "queued" | "running"; ahead: number; graph: Graph; isOurs: boolean }
  | { state: "finished"; entry: Finished };

interface Fault {
  message: string;
  details?: string;
}

interface Submitted {
  prompt_id: string;
  error?: Fault;
  node_errors?: Record<string, { class_type: string; errors: Fault[] }>;
}

export async function submit(client: Client, graph: Graph): Promise<string> {
  const body = await client.json<Submitted>("/prompt", { body: { prompt: graph, extra_data: OURS }, allow: [400] });
  if (!body.error) return body.prompt_id;
  const inWords = ({ message, details }: Fault): string => (details ? `${message}: ${details}` : message);
  const faults = Object.entries(body.node_errors ?? {}).flatMap(([node, { class_type, errors }]) =>
    errors.map((error) => `node ${node} (${class_type}): ${inWords(error)}`),
  );
  const lines = [`ComfyUI refused the graph. ${inWords(body.error)}`, ...faults];
  throw new ToolError(lines.join("\n"), { code: "invalid-workflow" });
}

/** The queue is read first: a job moves from it to the history, and could otherwise slip between the two reads. */
export async function findJob(client: Client, id: string): Promise<Job | undefined> {
  const queue = await client.json<Record<"queue_running" | "queue_pending", QueueItem[]>>("/queue");
  const inLine = [...queue.queue_running, ...queue.queue_pending.toSorted(([one], [other]) => one - other)];
  const ahead = inLine.findIndex((item) => item[1] === id);
  if (ahead >= 0) {
    const [, , graph, extra] = inLine[ahead]!;
    const state = ahead < queue.queue_running.length ? "running" : "queued";
    return { state, ahead, graph, isOurs: extra?.submitted_by === OURS.submitted_by };
  }
  const history = await client.json<Record<string, Finished>>(`/history/${encodeURIComponent(id)}`);
  return Object.hasOwn(history, id) ? { state: "finished", entry: history[id]! } : undefined;
}

export function unknownJob(id: string): ToolError {
  const causes = "The id is wrong, the job was cancelled while it was queued, or ComfyUI has restarted.";
  return new ToolError(`ComfyUI has no job ${id}. ${causes}`, { code: "unknown-job" });
}

export async function cancel(client: Client, id: string): Promise<"cancelled" | "already-finished"> {
  const job = await findJob(client, id);
  if (!job) throw unknownJob(id);
  if (job.state === "finished") return "already-finished";
  if (!job.isOurs) {
    const message = `Job ${id} was not submitted by these tools, so it is left alone. Its owner can stop it in ComfyUI.`;
    throw new ToolError(message, { code: "not-our-job" });
  }
  // Recent releases check the id and stop the job in one step.
  const path = `/api/jobs/${encodeURIComponent(id)}/cancel`;
  const { status, bytes } = await client.send(path, { body: {}, allow: [404, 405] });
  if (status !== 200) return cancelInSteps(client, id);
  if ((JSON.parse(bytes.toString()) as { cancelled: boolean }).cancelled) return "cancelled";
  // It may have started just as it was being taken from the queue.
  return (await findJob(client, id))?.state === "running" ? cancelInSteps(client, id) : "already-finished";
}

async function cancelInSteps(client: Client, id: string): Promise<"cancelled" | "already-finished"> {
  await client.send("/queue", { body: { delete: [id] } });
  const job = await findJob(client, id);
  if (!job) return "cancelled";
  if (job.state === "finished") return "already-finished";
  const { system } = await client.json<{ system: { comfyui_version?: string } }>("/system_stats");
  const version = /\d+\.\d+\.\d+/.exec(system.comfyui_version ?? "")?.[0] ?? "0";
  if (version.localeCompare(FIRST_TO_READ_ID, "en", { numeric: true }) < 0) {
    const message = `Job ${id} is running, and this ComfyUI cannot stop it without the risk of stopping another. Let it finish, or update ComfyUI to ${FIRST_TO_READ_ID} or later.`;
    throw new ToolError(message, { code: "cannot-cancel" });
  }
  await client.send("/interrupt", { body: { prompt_id: id } });
  return "cancelled";
}
