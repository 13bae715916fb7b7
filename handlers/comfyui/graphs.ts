// The graphs that draw a picture, with settings that suit the model.
import { randomInt } from "node:crypto";

type Link = [node: string, output: number];
export type Graph = Record<string, { class_type: string; inputs: Record<string, string | number | Link> }>;

export interface Drawing {
  prompt: string;
  negative: string;
  ckpt: string;
  sampler: string;
  t5: string;
  vae?: string;
  scheduler?: string;
  steps?: number;
  cfg?: number;
  seed?: number;
}

/** An empty canvas, or a picture that ComfyUI has already. */
export type Start = { width?: number; height?: number } | { image: string; denoise: number };

/** The first whose words are all in the model's name is taken. */
const FAMILIES = [
  { words: ["flux", "schnell"], scheduler: "simple", cfg: 1, steps: 4 },
  { words: ["chroma"], scheduler: "beta", cfg: 4.5, steps: 28, side: 512, comesInParts: true },
  { words: ["flux"], scheduler: "simple", cfg: 1, steps: 20 },
  { words: ["turbo"], scheduler: "normal", cfg: 1.5, steps: 4 },
  { words: [], scheduler: "normal", cfg: 7, steps: 20 },
];

export function graphOf(drawing: Drawing, start: Start, weightType: string): { graph: Graph; seed: number } {
  const { ckpt, seed = randomInt(2 ** 31) } = drawing;
  const family = FAMILIES.find(({ words }) => words.every((word) => ckpt.toLowerCase().includes(word)))!;
  const graph: Graph = {};
  const add = (id: string, type: string, inputs: Graph[string]["inputs"]): Link => {
    graph[id] = { class_type: type, inputs };
    return [id, 0];
  };

  const model = family.comesInParts
    ? add("model", "UNETLoader", { unet_name: ckpt, weight_dtype: weightType })
    : add("model", "CheckpointLoaderSimple", { ckpt_name: ckpt });
  const clip: Link = family.comesInParts
    ? add("clip", "CLIPLoader", { clip_name: drawing.t5, type: "chroma", device: "default" })
    : ["model", 1];
  const vaeName = drawing.vae || (family.comesInParts && "ae.safetensors");
  const vae: Link = vaeName ? add("vae", "VAELoader", { vae_name: vaeName }) : ["model", 2];

  const side = family.side ?? 1024;
  const latent =
    "image" in start
      ? add("latent", "VAEEncode", { pixels: add("input", "LoadImage", { image: start.image }), vae })
      : add("latent", "EmptyLatentImage", { width: start.width ?? side, height: start.height ?? side, batch_size: 1 });
  const samples = add("sampler", "KSampler", {
    model,
    positive: add("positive", "CLIPTextEncode", { text: drawing.prompt, clip }),
    negative: add("negative", "CLIPTextEncode", { text: drawing.negative, clip }),
    latent_image: latent,
    seed,
    steps: drawing.steps ?? family.steps,
    cfg: drawing.cfg ?? family.cfg,
    sampler_name: drawing.sampler,
    scheduler: drawing.scheduler || family.scheduler,
    denoise: "image" in start ? start.denoise : 1,
  });
  add("save", "SaveImage", { images: add("decode", "VAEDecode", { samples, vae }), filename_prefix: "toolwright" });
  return { graph, seed };
}
