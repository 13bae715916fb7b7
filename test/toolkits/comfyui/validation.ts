// Checks a graph as ComfyUI does, for the built-in nodes that the tools use: from each output back, link by link.

export const MODELS = {
  checkpoints: ["sdxl.safetensors", "sd_Turbo.safetensors", "flux1-dev.safetensors", "FLUX1-schnell.safetensors"],
  diffusion_models: ["chroma-flux.safetensors"],
  text_encoders: ["t5xxl_fp8_e4m3fn.safetensors"],
  vae: ["ae.safetensors"],
  loras: [],
};

const whole = (min, max) => ({ type: "INT", min, max });
const real = (min, max) => ({ type: "FLOAT", min, max });
const oneOf = (...options) => ({ type: "COMBO", options });
const text = { type: "STRING" };
const from = (type) => ({ type });

const NODES = {
  CheckpointLoaderSimple: { takes: { ckpt_name: oneOf(...MODELS.checkpoints) }, gives: ["MODEL", "CLIP", "VAE"] },
  UNETLoader: {
    takes: { unet_name: oneOf(...MODELS.diffusion_models), weight_dtype: oneOf("default", "fp8_e4m3fn", "fp8_e5m2") },
    gives: ["MODEL"],
  },
  CLIPLoader: {
    takes: { clip_name: oneOf(...MODELS.text_encoders), type: oneOf("stable_diffusion", "sd3", "chroma") },
    gives: ["CLIP"],
  },
  VAELoader: { takes: { vae_name: oneOf(...MODELS.vae) }, gives: ["VAE"] },
  CLIPTextEncode: { takes: { text, clip: from("CLIP") }, gives: ["CONDITIONING"] },
  EmptyLatentImage: {
    takes: { width: whole(16, 16384), height: whole(16, 16384), batch_size: whole(1, 4096) },
    gives: ["LATENT"],
  },
  LoadImage: { takes: { image: { type: "STRING", isUpload: true } }, gives: ["IMAGE", "MASK"] },
  VAEEncode: { takes: { pixels: from("IMAGE"), vae: from("VAE") }, gives: ["LATENT"] },
  KSampler: {
    takes: {
      model: from("MODEL"),
      seed: whole(0, 2 ** 64),
      steps: whole(1, 10000),
      cfg: real(0, 100),
      sampler_name: oneOf("euler", "dpmpp_2m"),
      scheduler: oneOf("simple", "karras", "beta", "normal"),
      positive: from("CONDITIONING"),
      negative: from("CONDITIONING"),
      latent_image: from("LATENT"),
      denoise: real(0, 1),
    },
    gives: ["LATENT"],
  },
  VAEDecode: { takes: { samples: from("LATENT"), vae: from("VAE") }, gives: ["IMAGE"] },
  SaveLatent: { takes: { samples: from("LATENT"), filename_prefix: text }, gives: [], isOutput: true },
  PreviewAny: { takes: { source: text }, gives: [], isOutput: true },
  SaveImage: { takes: { images: from("IMAGE"), filename_prefix: text }, gives: [], isOutput: true },
};

export const fault = (type, message, details = "") => ({ type, message, details, extra_info: {} });

/** Gives the outputs that can run, the errors of nodes, and an `error` if no output can run. */
export function validate(graph, uploads) {
  const refuse = (error, node_errors = {}) => ({ error, node_errors });
  const ids = Object.keys(graph);
  const stranger = ids.find((id) => !NODES[graph[id].class_type]);
  // Later releases call it missing_node_type.
  if (stranger !== undefined)
    return refuse(fault("invalid_prompt", "Cannot execute because of an unknown node.", `Node ID '#${stranger}'`));
  const wanted = ids.filter((id) => NODES[graph[id].class_type].isOutput);
  if (wanted.length === 0) return refuse(fault("prompt_no_outputs", "Prompt has no outputs"));

  const node_errors = {};
  const isSound = (id, output) => {
    const { class_type, inputs } = graph[id];
    const errors = [];
    let areSourcesSound = true;
    for (const [name, rule] of Object.entries(NODES[class_type].takes)) {
      const value = inputs[name];
      const error = Array.isArray(value) ? linkFault(graph, name, value, rule) : valueFault(name, value, rule, uploads);
      if (error) errors.push(error);
      else if (Array.isArray(value) && !isSound(value[0], output)) areSourcesSound = false;
    }
    if (errors.length === 0) return areSourcesSound;
    const dependent_outputs = [...new Set([...(node_errors[id]?.dependent_outputs ?? []), output])];
    node_errors[id] = { errors, dependent_outputs, class_type };
    return false;
  };
  const outputs = wanted.filter((id) => isSound(id, id));
  if (outputs.length > 0) return { outputs, node_errors };
  return refuse(fault("prompt_outputs_failed_validation", "Prompt outputs failed validation"), node_errors);
}

function linkFault(graph, name, link, { type }) {
  if (link.length !== 2) return fault("bad_linked_input", "Bad linked input", name);
  // Python does not take the number 4 for the key "4".
  const given = typeof link[0] === "string" && NODES[graph[link[0]]?.class_type]?.gives[link[1]];
  if (!given) return fault("exception_during_validation", "Exception when validating node", String(link));
  if (given !== type)
    return fault("return_type_mismatch", "Return type mismatch between linked nodes", `${name}, ${given}`);
  return undefined;
}

function valueFault(name, value, { type, min, max, options, isUpload }, uploads) {
  if (value === undefined) return fault("required_input_missing", "Required input is missing", name);
  if (["INT", "FLOAT"].includes(type) && (value === null || Number.isNaN(Number(value))))
    return fault("invalid_input_type", `Failed to convert an input value to a ${type} value`, `${name}, ${value}`);
  if (value < min) return fault("value_smaller_than_min", `Value ${value} smaller than min of ${min}`, name);
  if (value > max) return fault("value_bigger_than_max", `Value ${value} bigger than max of ${max}`, name);
  if (options && !options.includes(value))
    return fault("value_not_in_list", "Value not in list", `${name}: '${value}' not in ['${options.join("', '")}']`);
  if (isUpload && !uploads.has(value))
    return fault(
      "custom_validation_failed",
      "Custom validation failed for node",
      `${name} - Invalid image file: ${value}`,
    );
  return undefined;
}
