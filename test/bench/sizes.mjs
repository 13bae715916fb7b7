// What an imported API costs a model. BENCH_OPENAPI lists the descriptions, as PATH does folders.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { overStdio, STATELESS } from "./drivers.mjs";
import { generate, installIn, ROOT, withProcess } from "./measure.mjs";

const PEERS = path.join(ROOT, "test/bench/peers");

export default async function sizes() {
  const files = (process.env.BENCH_OPENAPI ?? process.env.GITHUB_OPENAPI)?.split(path.delimiter);
  if (!files) throw new Error("Set BENCH_OPENAPI to one or more OpenAPI descriptions.");
  installIn(PEERS);
  const { countTokens } = createRequire(path.join(PEERS, "package.json"))("gpt-tokenizer/encoding/o200k_base");
  const rows = {};
  for (const file of files) {
    const dir = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-sizes-"));
    try {
      rows[path.basename(file)] = await measure(dir, file, countTokens);
    } finally {
      fs.rmSync(dir, { recursive: true });
    }
  }
  console.log("\nImported APIs, in tokens of o200k_base");
  console.table(rows);
}

async function measure(dir, file, countTokens) {
  const compiler = path.join(ROOT, "build/generator/cli/main.js");
  execFileSync(process.execPath, [compiler, "import", "openapi", file, "--name", "api", "--dir", dir]);
  const server = generate(dir);
  // Nothing is called, but a server with no address does not start.
  const env = { API_BASE_URL: "http://127.0.0.1" };
  const serving = (args, work) =>
    withProcess([server, ...args], async (child) => work(await overStdio(child, STATELESS)), env);
  const listOf = async (send) =>
    (await send("tools/list")).tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const listed = await serving([], listOf);
  const tools = listed.filter(({ name }) => name !== "read_result");
  return serving(["--search"], async (send) => {
    const asked = tools.flatMap(({ name, inputSchema }) => [
      { query: name.replaceAll("_", " "), limit: 50 },
      { tool: name },
      ...Object.keys(inputSchema.properties ?? {})
        .filter((field) => JSON.stringify(inputSchema.properties[field]).includes("(summarised)"))
        .map((field) => ({ tool: name, part: field })),
    ]);
    let largest = 0;
    for (const input of [{}, ...asked]) {
      const { content, isError } = await send("tools/call", { name: "find_tools", arguments: input });
      if (isError) throw new Error(content[0].text);
      largest = Math.max(largest, countTokens(content[0].text));
    }
    return {
      Tools: tools.length,
      List: countTokens(JSON.stringify(listed)),
      "Largest schema, bytes": Math.max(...tools.map((tool) => Buffer.byteLength(JSON.stringify(tool.inputSchema)))),
      "List with --search": countTokens(JSON.stringify(await listOf(send))),
      "Largest answer of find_tools": largest,
    };
  });
}
