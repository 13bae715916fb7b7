// ComfyUI's HTTP and WebSocket API on loopback, with no models. A job runs at once, or when the test says.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { lookup } from "mrmime";
import { WebSocketServer } from "ws";
import { encodePng } from "../png.js";
import { fault, MODELS, validate } from "./validation.js";

/** What each age of ComfyUI can do about a running job. */
const AGES = {
  current: { version: "0.26.0", hasJobs: true, readsInterruptId: true },
  older: { version: "0.3.57", readsInterruptId: true },
  oldest: { version: "0.3.9" },
};

export class ComfyStandIn {
  /** While true, a job that has started waits for `step`, `finish` or `fail`. */
  isHeld = false;
  running;
  pending = [];
  history = new Map();
  uploads = new Map();
  files = new Map();
  /** Called after each request has been answered, with its method and path. */
  afterRequest = () => {};
  #number = 0;
  #http = http.createServer((request, response) => void this.#serve(request, response));
  #sockets;

  static async start({ age = "current", hasSocket = true, base = "" } = {}) {
    const comfy = Object.assign(new ComfyStandIn(), AGES[age], { base });
    if (hasSocket) comfy.#sockets = new WebSocketServer({ server: comfy.#http, path: `${base}/ws` });
    comfy.#sockets?.on("connection", (socket, request) => {
      socket.clientId = new URL(request.url, comfy.url).searchParams.get("clientId") || randomUUID();
      socket.send(JSON.stringify({ type: "status", data: { sid: socket.clientId } }));
    });
    await once(comfy.#http.listen(0, "127.0.0.1"), "listening");
    return Object.assign(comfy, { url: `http://127.0.0.1:${comfy.#http.address().port}${base}` });
  }

  get listeners() {
    return this.#sockets.clients.size;
  }

  /** The inputs of each node of a class, in the job that finished last. */
  inputsOf(type) {
    const nodes = Object.values([...this.history.values()].at(-1).prompt[2]);
    return nodes.filter(({ class_type }) => class_type === type).map(({ inputs }) => inputs);
  }

  close() {
    for (const socket of this.#sockets?.clients ?? []) socket.terminate();
    this.#http.close().closeAllConnections();
  }

  submit({ prompt, client_id, extra_data = {} }) {
    if (!prompt) return [400, { error: fault("no_prompt", "No prompt provided"), node_errors: {} }];
    // The editor's own format has members that are numbers, and ComfyUI trips over them.
    if (Object.values(prompt).some((node) => typeof node === "number")) return [500];
    const { error, outputs, node_errors } = validate(prompt, this.uploads);
    if (error) return [400, { error, node_errors }];
    const [number, prompt_id] = [this.#number++, randomUUID()];
    // The real queue is a heap, so its order in a reply means nothing.
    this.pending.unshift([number, prompt_id, prompt, { ...extra_data, client_id }, outputs]);
    this.#startNext();
    return [200, { prompt_id, number, node_errors }];
  }

  step(value, max, node = "sampler") {
    this.#tell(JSON.stringify({ type: "progress", data: { value, max, node, prompt_id: this.running[1] } }));
    this.#tell(Buffer.from([0, 0, 0, 1, 0, 0, 0, 2]));
  }

  finish() {
    const [number, , graph, , outputIds] = this.running;
    const empty = Object.values(graph).find(({ class_type }) => class_type === "EmptyLatentImage");
    const { width = 64, height = 64, batch_size = 1 } = empty?.inputs ?? {};
    const outputs = outputIds.map((id) => {
      const { class_type, inputs } = graph[id];
      if (class_type === "PreviewAny") return [id, { text: [inputs.source] }];
      const { dir: subfolder, base } = path.posix.parse(inputs.filename_prefix);
      if (class_type === "SaveLatent") {
        const filename = `${base}_${number}_.latent`;
        this.files.set(`${subfolder}/${filename}`, Buffer.from("latent"));
        return [id, { latents: [{ filename, subfolder, type: "output" }] }];
      }
      const images = Array.from({ length: batch_size }, (_, index) => {
        const filename = `${base}_${number}${index}_.png`;
        // A picture is an eighth of its size, to be quick.
        this.files.set(
          `${subfolder}/${filename}`,
          encodePng(width >> 3, height >> 3, () => [number, index, 0]),
        );
        return { filename, subfolder, type: "output" };
      });
      return [id, { images }];
    });
    this.#end("execution_success", {}, Object.fromEntries(outputs));
  }

  fail(node_id, exception_message) {
    const node_type = this.running[2][node_id].class_type;
    this.#end("execution_error", {
      node_id,
      node_type,
      exception_message,
      exception_type: "RuntimeError",
      traceback: [],
    });
  }

  #interrupt() {
    if (this.running) this.#end("execution_interrupted", { node_id: "sampler", node_type: "KSampler" });
  }

  #end(event, details, outputs = {}) {
    const [prompt, completed] = [this.running, event === "execution_success"];
    const messages = [
      ["execution_start", { prompt_id: prompt[1] }],
      [event, { prompt_id: prompt[1], ...details }],
    ];
    this.history.set(prompt[1], {
      prompt,
      outputs,
      status: { status_str: completed ? "success" : "error", completed, messages },
    });
    this.running = undefined;
    this.#tell(JSON.stringify({ type: "status", data: {} }));
    this.#startNext();
  }

  #startNext() {
    if (this.running || this.pending.length === 0) return;
    this.running = this.pending.pop();
    // ComfyUI notes on a node whether it changed. Some nodes say NaN, which Python writes as it is.
    Object.values(this.running[2])[0].is_changed = NaN;
    if (!this.isHeld) this.finish();
  }

  /** News of a job goes to the client that it names, or else to all. */
  #tell(message) {
    const owner = this.running?.[3].client_id;
    for (const socket of this.#sockets?.clients ?? []) if (!owner || socket.clientId === owner) socket.send(message);
  }

  #dequeue(id) {
    const index = this.pending.findIndex((job) => job[1] === id);
    return index >= 0 && this.pending.splice(index, 1).length > 0;
  }

  async #upload(request, body) {
    const form = await new Response(body, { headers: request.headers }).formData();
    const [file, subfolder] = [form.get("image"), form.get("subfolder") ?? ""];
    if (!file?.name) return [400];
    const bytes = Buffer.from(await file.arrayBuffer());
    const { name: stem, ext } = path.posix.parse(file.name);
    const isTaken = (name) => this.uploads.get(path.posix.join(subfolder, name))?.equals(bytes) === false;
    let name = file.name;
    for (let count = 1; isTaken(name); count++) name = `${stem} (${count})${ext}`;
    this.uploads.set(path.posix.join(subfolder, name), bytes);
    return [200, { name, subfolder, type: "input" }];
  }

  async #answer(request, route, query) {
    const body = await buffer(request);
    const last = decodeURIComponent(route.split("/").at(-1));
    const json = () => JSON.parse(body.toString() || "{}");
    if (route === "GET /system_stats")
      return [200, { system: { comfyui_version: this.version }, devices: [{ type: "cpu" }] }];
    if (route.startsWith("GET /models/")) return MODELS[last] ? [200, MODELS[last]] : [404];
    if (route.startsWith("GET /history/")) return [200, { [last]: this.history.get(last) }];
    if (route === "GET /queue")
      return [200, { queue_running: this.running ? [this.running] : [], queue_pending: this.pending }];
    if (route === "GET /view") {
      const file = this.files.get(`${query.get("subfolder") ?? ""}/${query.get("filename")}`);
      return file ? [200, file] : [404];
    }
    if (route === "POST /prompt") return this.submit(json());
    if (route === "POST /upload/image") return this.#upload(request, body);
    if (route === "POST /queue") {
      for (const id of json().delete ?? []) this.#dequeue(id);
      return [200];
    }
    if (route === "POST /interrupt") {
      const id = this.readsInterruptId && json().prompt_id;
      if (!id || id === this.running?.[1]) this.#interrupt();
      return [200];
    }
    const [, id] = (this.hasJobs && /^POST \/api\/jobs\/(.+)\/cancel$/.exec(route)) || [];
    // The static files at the root take only GET.
    if (!id) return [request.method === "GET" ? 404 : 405];
    if (id !== this.running?.[1]) return [200, { cancelled: this.#dequeue(id) }];
    this.#interrupt();
    return [200, { cancelled: true }];
  }

  async #serve(request, response) {
    const { pathname, searchParams } = new URL(request.url, this.url);
    const route = `${request.method} ${pathname.slice(this.base.length)}`;
    const [status, body] = pathname.startsWith(this.base) ? await this.#answer(request, route, searchParams) : [404];
    const isFile = Buffer.isBuffer(body);
    response.writeHead(
      status,
      body && {
        "content-type": isFile
          ? (lookup(searchParams.get("filename")) ?? "application/octet-stream")
          : "application/json; charset=utf-8",
      },
    );
    response.end(isFile ? body : JSON.stringify(body)?.replaceAll('"is_changed":null', '"is_changed":NaN'));
    this.afterRequest(route);
  }
}
