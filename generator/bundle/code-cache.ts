// V8's bytecode for the runtime's first chunk. Parsing and compiling that chunk would be half of what a start adds to Node's.
import { spawnSync } from "node:child_process";
import { contentHash, type OutputFile } from "../shared/files.js";
import { PackagePart } from "../shared/package-parts.js";
import { type Chunk, CHUNKS_DIR } from "./chunks.js";
import { bundledRuntime, STARTUP_ENTRY } from "./runtime.js";

/** Bytecode fits only the build of Node that made it. Any other reads the source. */
const ENGINE = "[process.version, process.versions.v8, process.platform, process.arch].join()";
const THIS_ENGINE = [process.version, process.versions.v8, process.platform, process.arch].join();
const WRAPPED = "`(function (exports, require, module, __filename, __dirname) {${source}\\n})`";

/** V8 compiles a function when it first runs, so this starts a server and asks it what a host asks first. */
const REHEARSAL = String.raw`
const [source, input] = [fs.readFileSync(0, "utf8"), new stream.PassThrough()];
const script = new vm.Script(${WRAPPED}, { filename: process.argv.pop() });
const write = (text, _encoding, done) => {
  if (!text.includes('"id":3')) return done();
  fs.writeFileSync(1, script.createCachedData());
  process.exit();
};
Object.defineProperties(process, { stdin: { value: input }, stdout: { value: new stream.Writable({ write }) } });
const runtime = {};
script.runInThisContext()(runtime, require, { exports: runtime }, process.execPath, ".");
runtime.main({
  name: "rehearsal", version: "0", groups: [{ name: "a", enabled: true }], resources: [], prompts: [],
  settings: [{ name: "b", schema: { type: "string" }, env: "B" }], validateSettings: () => true,
  tools: runtime.withLoaders("tools", undefined, [{ name: "c", hints: [] }]),
  listing: async () => ({ default: { tools: ["{}"], readOnlyTools: {} } }),
});
const _meta = { "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} };
[
  { id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "d", version: "0" } } },
  { method: "notifications/initialized" },
  { id: 2, method: "server/discover", params: { _meta } },
  { id: 3, method: "tools/list", params: { _meta } },
].forEach((message) => input.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n"));`;

async function firstChunk(): Promise<Chunk> {
  const { chunks, entries } = await bundledRuntime.get();
  return chunks.find(({ name }) => name === entries[STARTUP_ENTRY]!.chunk)!;
}

/** The bytecode in Latin-1, or nothing if the program that runs the compiler cannot make it. */
export const codeCache = new PackagePart(
  "code-cache",
  async (): Promise<string> => {
    const { name, text } = await firstChunk();
    // The seed makes the bytes the same each time.
    const { status, stdout } = spawnSync(process.execPath, ["--random-seed=1", "-e", REHEARSAL, `chunks/${name}`], {
      input: Buffer.from(text),
      encoding: "latin1",
      env: { B: "e" },
      timeout: 10_000,
    });
    return status === 0 ? stdout : "";
  },
  THIS_ENGINE,
);

/** The files of `dist/`, whose entry comes last. It then puts the chunk where `require` will find it. */
export async function withCodeCache(dist: readonly OutputFile[]): Promise<readonly OutputFile[]> {
  const [first, text, entry] = [await firstChunk(), await codeCache.get(), dist.at(-1)!];
  if (text === "") return dist;
  const hash = contentHash(text);
  const name = `start-${hash}.v8`;
  // V8 refuses bytecode that is cut short or made under other flags, and then compiles the source.
  const preload = `((Module, fs, cache) => {
  if (${ENGINE} !== ${JSON.stringify(THIS_ENGINE)} || !fs.existsSync(cache)) return;
  const filename = require.resolve("./chunks/${first.name}");
  if (require.cache[filename]) return;
  const [source, chunk] = [fs.readFileSync(filename, "utf8"), Object.assign(new Module(filename), { filename })];
  const cachedData = fs.readFileSync(cache);
  const run = new (require("node:vm").Script)(${WRAPPED}, { filename, cachedData }).runInThisContext();
  run(chunk.exports, Module.createRequire(filename), chunk, filename, chunk.path);
  require.cache[filename] = Object.assign(chunk, { loaded: true });
})(module.constructor, require("node:fs"), __dirname + "/chunks/${name}");
`;
  return [
    ...dist.slice(0, -1),
    { path: `${CHUNKS_DIR}/${name}`, text, hash, encoding: "latin1" },
    { path: entry.path, text: entry.text.replace(/^#!.*\n\/\/.*\n/, (head) => head + preload) },
  ];
}
