import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { BUNDLED_SERVER, makeFolder } from "../../support/project.js";
import { forThisTest } from "../../support/server.js";
import { connect, errorCodeOf, textOf } from "../../support/wire.js";
import { decodePng, encodePng } from "../png.js";
import { ComfyStandIn } from "./stand-in.js";

const CAT = { prompt: 'a "cat" 猫', ckpt: "sdxl.safetensors", width: 64, height: 64 };
const WORKFLOW = {
  1: { class_type: "VAELoader", inputs: { vae_name: "ae.safetensors" } },
  2: { class_type: "EmptyLatentImage", inputs: { width: 64, height: 32, batch_size: 2 } },
  3: { class_type: "VAEDecode", inputs: { samples: ["2", 0], vae: ["1", 0] } },
  4: { class_type: "SaveImage", inputs: { images: ["3", 0], filename_prefix: "a&b/c #1+é" } },
};

async function start({ files, ...options } = {}) {
  const comfy = forThisTest(await ComfyStandIn.start(options));
  const root = makeFolder(files);
  const args = ["--groups", "comfyui", "--workspace", root, "--comfy", `${comfy.url}/`];
  const wire = await connect(BUNDLED_SERVER, { args, env: { no_proxy: "*" } });
  const call = (tool, input) => wire.call(`comfyui_${tool}`, input);
  const outcome = async (tool, input) => {
    const result = await call(tool, input);
    return `${errorCodeOf(result) ?? "ok"}: ${textOf(result).trim()}`;
  };
  const submit = async (workflow = WORKFLOW) => (await wire.data("comfyui_submit_workflow", { workflow })).prompt_id;
  const submitAsOther = () => comfy.submit({ prompt: WORKFLOW, client_id: "someone" })[1].prompt_id;
  return { comfy, root, wire, call, outcome, submit, submitAsOther };
}

test("status and models, behind a path, and when ComfyUI is gone", async () => {
  const { comfy, wire, call, outcome } = await start({ base: "/comfy" });
  expect(JSON.parse(textOf(await call("status"))).devices).toEqual([{ type: "cpu" }]);
  expect((await wire.data("comfyui_models")).result).toContain("sdxl.safetensors");
  expect((await wire.data("comfyui_models", { type: "vae" })).result).toEqual(["ae.safetensors"]);
  expect(await outcome("models", { type: "../queue" })).toContain('no models of the type "../queue"');
  expect(await outcome("txt2img", CAT)).toMatch(/^ok/);
  comfy.close();
  expect(await outcome("txt2img", CAT)).toMatch(/^unreachable: .*--comfy/);
});

test("txt2img returns and saves its picture, and keeps a seed of 0", async () => {
  const { comfy, root, call } = await start();
  const { content } = await call("txt2img", {
    ...CAT,
    width: 128,
    seed: 0,
    cfg: 2.5,
    negative: "",
    outputPath: "a/cat.png",
  });
  expect(content[1].text).toMatch(/^prompt_id=\S+ seed=0 ckpt=sdxl.safetensors\n.*16x8 PNG.*saved to a\/cat.png$/);
  expect(fs.readFileSync(path.join(root, "a/cat.png"), "base64")).toBe(content[0].data);
  const [sampler] = comfy.inputsOf("KSampler");
  expect(sampler).toMatchObject({ seed: 0, cfg: 2.5, denoise: 1, sampler_name: "euler" });
  const graph = [...comfy.history.values()][0].prompt[2];
  expect([sampler.positive, sampler.negative].map(([id]) => graph[id].inputs.text)).toEqual([CAT.prompt, ""]);
  expect(errorCodeOf(await call("txt2img", { ...CAT, outputPath: "../cat.png" }))).toBe("outside-workspace");
  expect(comfy.history.size).toBe(1);
});

test("the model's name picks its loaders and settings", async () => {
  const { comfy, call } = await start();
  for (const [name, scheduler, cfg, steps, width] of [
    ["sdxl", "normal", 7, 20, 1024],
    ["sd_Turbo", "normal", 1.5, 4, 1024],
    ["flux1-dev", "simple", 1, 20, 1024],
    ["FLUX1-schnell", "simple", 1, 4, 1024],
    ["chroma-flux", "beta", 4.5, 28, 512],
  ]) {
    const text = textOf(await call("txt2img", { prompt: "a cat", ckpt: `${name}.safetensors` }));
    const seed = Number(/seed=(\d+)/.exec(text)[1]);
    expect(comfy.inputsOf("KSampler")).toMatchObject([{ scheduler, cfg, steps, seed }]);
    expect(comfy.inputsOf("EmptyLatentImage")).toMatchObject([{ width, height: width }]);
  }
  expect(comfy.inputsOf("CLIPLoader")).toMatchObject([{ type: "chroma" }]);
});

test("img2img draws from the name that the upload got, and sends only pictures of the workspace", async () => {
  const mine = encodePng(4, 4, () => [1, 2, 3]);
  const { comfy, wire, outcome } = await start({ files: { "in/猫.png": mine, "secret.png": "text" } });
  comfy.uploads.set("猫.png", Buffer.from("someone else's"));
  const redraw = { prompt: "a dog", ckpt: CAT.ckpt, denoise: 0.25 };
  expect(await outcome("img2img", { ...redraw, input: "in/猫.png" })).toMatch(/^ok/);
  expect(comfy.inputsOf("LoadImage")).toEqual([{ image: "猫 (1).png" }]);
  expect(comfy.inputsOf("KSampler")).toMatchObject([{ denoise: 0.25 }]);
  expect(comfy.uploads.get("猫 (1).png")).toEqual(mine);
  expect(await wire.data("comfyui_upload_image", { input: "in/猫.png" })).toEqual({ name: "猫 (1).png" });
  expect(await outcome("img2img", { ...redraw, input: "secret.png" })).toMatch(/^bad-image/);
  expect(await outcome("img2img", { ...redraw, input: "../a.png" })).toMatch(/^outside-workspace/);
  expect(comfy.uploads.size).toBe(2);
});

test("a graph that ComfyUI refuses is an error with the node's complaint", async () => {
  const { wire, outcome } = await start();
  expect(await outcome("txt2img", { ...CAT, ckpt: "none" })).toMatch(
    /^invalid-workflow: .*node model \(CheckpointLoaderSimple\): Value not in list: ckpt_name: 'none'.*sdxl/s,
  );
  const broken = { class_type: "SaveImage", inputs: { images: ["2", 0], filename_prefix: "x" } };
  expect(await outcome("submit_workflow", { workflow: { ...WORKFLOW, 4: broken } })).toMatch(
    /^http-failed: ComfyUI refused the workflow.*return_type_mismatch/s,
  );
  expect(await outcome("submit_workflow", { workflow: { last_node_id: 3, nodes: [] } })).toContain("API format");
  const partly = await wire.data("comfyui_submit_workflow", { workflow: { ...WORKFLOW, 5: broken } });
  expect(Object.keys(partly.node_errors)).toEqual(["5"]);
});

test("wait returns every picture, with no WebSocket too, and an unknown id fails at once", async () => {
  const { comfy, root, call, outcome, submit } = await start({ hasSocket: false, files: { "busy-2.png/x": "" } });
  comfy.isHeld = true;
  const prompt_id = await submit();
  expect(await outcome("wait", { prompt_id, timeoutMs: 0 })).toMatch(
    new RegExp(`^wait-timeout.*running.*${prompt_id}`),
  );
  // The job ends between two reads.
  comfy.afterRequest = () => comfy.running && comfy.finish();
  const { content } = await call("wait", { prompt_id, outputPath: "out.png" });
  expect(content.map(({ data }) => data && decodePng(Buffer.from(data, "base64")).at(0, 0)[1])).toEqual([
    0,
    1,
    undefined,
  ]);
  expect(JSON.parse(content[2].text.split("\n")[0])).toMatchObject({ prompt_id, status: { status_str: "success" } });
  expect(fs.readFileSync(path.join(root, "out-2.png"), "base64")).toBe(content[1].data);

  const unsaved = await call("wait", { prompt_id, outputPath: "busy.png" });
  expect([unsaved.isError, unsaved.content.length]).toEqual([true, 3]);
  expect(await outcome("wait", { prompt_id: "constructor", timeoutMs: 1e9 })).toMatch(/^unknown-job/);
});

test("a job's other files are listed, and saved after its pictures with their own extension", async () => {
  const { root, outcome, submit } = await start();
  const prompt_id = await submit({
    ...WORKFLOW,
    0: { class_type: "SaveLatent", inputs: { samples: ["2", 0], filename_prefix: "latents/a" } },
    5: { class_type: "PreviewAny", inputs: { source: "hello" } },
  });
  expect(await outcome("wait", { prompt_id })).toMatch(
    /^ok.*"text":\["hello"].*\nlatents\/a_0_.latent: latents, not shown/s,
  );
  expect(await outcome("wait", { prompt_id, outputPath: "out.png" })).toMatch(
    /6 bytes, not shown, saved to out-3.latent$/,
  );
  expect(fs.readdirSync(root).sort()).toEqual(["out-2.png", "out-3.latent", "out.png"]);
  expect(fs.readFileSync(path.join(root, "out-3.latent"), "utf8")).toBe("latent");
});

test("waiting reports the place in the queue and rising steps, and a failure names its node", async () => {
  const { comfy, wire, submitAsOther } = await start();
  comfy.isHeld = true;
  submitAsOther();
  submitAsOther();
  const drawing = wire.call("comfyui_txt2img", CAT, { _meta: { progressToken: 1 } });
  const says = (message) => expect.poll(() => wire.notifications("progress").at(-1)?.message).toBe(message);
  await says("queued behind 2");
  await expect.poll(() => comfy.listeners).toBe(1);
  comfy.finish();
  await says("queued behind 1");
  comfy.finish();
  await says("running");
  comfy.step(20, 20);
  await says("KSampler: step 20 of 20");
  comfy.step(1, 4, "decode");
  await says("VAEDecode: step 1 of 4");
  expect(wire.notifications("progress").at(-1)).toMatchObject({ progress: 21, total: 24 });
  comfy.fail("decode", "Out of memory\n");
  const failure = await drawing;
  expect(errorCodeOf(failure)).toBe("job-failed");
  expect(textOf(failure)).toContain("in node decode (VAEDecode): RuntimeError: Out of memory");
  await expect.poll(() => comfy.listeners).toBe(0);
});

test.for(["current", "older", "oldest"])("cancelling stops no other job, in the %s ComfyUI", async (age) => {
  const { comfy, outcome, submit, submitAsOther } = await start({ age });
  comfy.isHeld = true;
  const theirs = submitAsOther();
  const queued = await submit();
  expect(await outcome("cancel", { prompt_id: theirs })).toMatch(/^not-our-job/);
  expect(await outcome("cancel", { prompt_id: "none" })).toMatch(/^unknown-job/);
  expect(await outcome("cancel", { prompt_id: queued })).toMatch(/^ok.*"cancelled"/);
  expect([comfy.running[1], comfy.pending]).toEqual([theirs, []]);
  comfy.finish();

  // Ours ends and another begins, just after the last look at the queue.
  const [slipping, next] = [await submit(), submitAsOther()];
  const lastLook = age === "current" ? "GET /queue" : "GET /system_stats";
  comfy.afterRequest = (route) => route === lastLook && comfy.running?.[1] === slipping && comfy.finish();
  await outcome("cancel", { prompt_id: slipping });
  expect(comfy.running[1]).toBe(next);
  expect(await outcome("cancel", { prompt_id: slipping })).toMatch(/^ok.*"already-finished"/);
  comfy.finish();

  const prompt_id = await submit();
  expect(await outcome("cancel", { prompt_id })).toMatch(age === "oldest" ? /^cannot-cancel/ : /^ok.*"cancelled"/);
  expect(await outcome("wait", { prompt_id, timeoutMs: 0 })).toMatch(
    age === "oldest" ? /^wait-timeout/ : /^job-cancelled/,
  );
});

test("a cancelled drawing takes its job along, and a cancelled or timed-out wait does not", async () => {
  const { comfy, wire, outcome } = await start();
  comfy.isHeld = true;
  expect(await outcome("txt2img", { ...CAT, timeoutMs: 0 })).toMatch(/^wait-timeout/);
  const prompt_id = comfy.running[1];
  const calls = [
    wire.send("tools/call", { name: "comfyui_wait", arguments: { prompt_id } }),
    wire.send("tools/call", { name: "comfyui_txt2img", arguments: CAT }),
  ];
  await expect.poll(() => [comfy.listeners, comfy.pending.length]).toEqual([2, 1]);
  for (const call of calls) await wire.cancel(call);
  await expect.poll(() => [comfy.listeners, comfy.pending.length]).toEqual([0, 0]);
  expect(comfy.running[1]).toBe(prompt_id);
});
