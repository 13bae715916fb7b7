// The tools that take more than one request. The others are in the spec.
import path from "node:path";
import { type Result, ToolError } from "toolwright/runtime";
import type {
  ComfyuiCancelHandler,
  ComfyuiImg2imgHandler,
  ComfyuiTxt2imgHandler,
  ComfyuiWaitHandler,
} from "../../generated/types.js";
import { Client } from "./client.js";
import { type Drawing, graphOf, type Start } from "./graphs.js";
import { cancel, submit } from "./jobs.js";
import { deliver } from "./outputs.js";
import { waitFor } from "./waiting.js";

/** How PNG, JPEG, GIF, BMP, WebP and TIFF files start. */
const PICTURE = /^(\x89PNG|\xff\xd8\xff|GIF8|BM|RIFF....WEBP|II\*|MM.\*)/s;

type ComfyContext = Parameters<ComfyuiTxt2imgHandler>[1];

export const txt2img: ComfyuiTxt2imgHandler = ({ width, height, ...drawing }, ctx) =>
  draw(drawing, { width, height }, ctx);

export const img2img: ComfyuiImg2imgHandler = async ({ input, denoise, ...drawing }, ctx) => {
  const bytes = await ctx.workspace.readFile(input);
  // ComfyUI would store any file, and complain only when the job's turn came.
  if (!PICTURE.test(bytes.toString("latin1", 0, 12))) {
    const message = `"${await ctx.workspace.relative(input)}" is not a PNG, JPEG, WebP, GIF, BMP or TIFF.`;
    throw new ToolError(message, { code: "bad-image" });
  }
  const form = new FormData();
  form.set("image", new Blob([bytes]), path.basename(input));
  // If another picture has the name, ComfyUI picks a new one.
  const stored = await new Client(ctx).json<{ name: string; subfolder: string }>("/upload/image", { body: form });
  return draw(drawing, { image: path.posix.join(stored.subfolder, stored.name), denoise }, ctx);
};

export const wait: ComfyuiWaitHandler = async ({ prompt_id, timeoutMs, outputPath }, ctx) => {
  const client = new Client(ctx);
  const entry = await waitFor(client, prompt_id, timeoutMs, ctx);
  const heading = JSON.stringify({ prompt_id, status: entry.status, outputs: entry.outputs });
  return deliver(client, entry, { workspace: ctx.workspace, outputPath, heading });
};

export const cancelJob: ComfyuiCancelHandler = async ({ prompt_id }, ctx) => ({
  prompt_id,
  outcome: await cancel(new Client(ctx), prompt_id),
});

async function draw(
  { timeoutMs, outputPath, ...drawing }: Drawing & { timeoutMs: number; outputPath?: string },
  start: Start,
  ctx: ComfyContext,
): Promise<Result<undefined>> {
  const { graph, seed } = graphOf(drawing, start, ctx.config.comfyChromaDtype);
  // Submitting and cancelling outlive the call, or a cancelled call could leave a job whose id nobody has.
  const lasting = new Client({ config: ctx.config });
  const client = new Client(ctx);
  ctx.signal.throwIfAborted();
  const id = await submit(lasting, graph);
  const entry = await waitFor(client, id, timeoutMs, ctx).catch(async (error: unknown) => {
    if (ctx.signal.aborted)
      await cancel(lasting, id).catch((cause: Error) => console.warn(`Job ${id} goes on. ${cause.message}`));
    throw error;
  });
  const heading = `prompt_id=${id} seed=${seed} ckpt=${drawing.ckpt}`;
  return deliver(client, entry, { workspace: ctx.workspace, outputPath, heading });
}
