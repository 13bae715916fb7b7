import path from "node:path";
import { expect } from "vitest";
import { makeFolder, ROOT, writeFiles } from "../support/project.js";
import { forThisTest, spawnServer } from "../support/server.js";

export const TOOLWRIGHT = path.join(ROOT, "build/generator/cli/main.js");

export const toolSpec = (name, more = {}) =>
  JSON.stringify({ tools: { [name]: { description: "A tool.", hints: ["read-only"], ...more } } });

export const wordFile = (word) => ({ "lib/word.ts": `export const word = "${word}";` });

/** A project whose tools say which build and process they are of. */
export function makeWorkshop(files = {}) {
  const withWord = (body) => `import fs from "node:fs";\nimport { word } from "../lib/word.js";\n${body}`;
  return makeFolder({
    ...wordFile("one"),
    "specs/server.yaml": "server:\n  name: workshop\n",
    "specs/who.yaml": toolSpec("who", { output: { word: "string", pid: "integer" } }),
    "handlers/who.ts": withWord("export default () => ({ word, pid: process.pid });"),
    "specs/wait.yaml": toolSpec("wait", { input: { file: "string" } }),
    "handlers/wait.ts": withWord(`export default async ({ file }, ctx) => {
      console.log("Waiting for " + file);
      while (!fs.existsSync(file) && !ctx.signal.aborted) await new Promise((resolve) => setTimeout(resolve, 10));
      return word;
    };`),
    "specs/ask.yaml": toolSpec("ask"),
    "handlers/ask.ts": withWord(
      'export default async (_, ctx) => word + " " + JSON.stringify(await ctx.ask(word, { name: { type: "string" } }));',
    ),
    ...files,
  });
}

/** Runs a command that lasts. `edit` resolves once it has said `outcome` anew. */
export function startToolwright(dir, args) {
  // A process that is killed cannot remove its temporary files.
  const env = { TMPDIR: makeFolder() };
  const running = forThisTest(spawnServer(TOOLWRIGHT, args, { cwd: dir, env }));
  return Object.assign(running, {
    said: (text) => expect.poll(() => running.stderr, { timeout: 40_000 }).toContain(text),
    async edit(files, outcome = "Serving the new build") {
      const before = running.stderr.length;
      writeFiles(dir, files);
      await expect.poll(() => running.stderr.slice(before)).toContain(outcome);
    },
  });
}

export async function startHttp(dir, serverFlags = []) {
  const dev = startToolwright(dir, ["dev", "--http", "--port", "0", "--", ...serverFlags]);
  await expect.poll(() => dev.stderr, { timeout: 40_000 }).toMatch(/Serving the new|There are no tools/);
  return Object.assign(dev, { url: /listening on (\S+)/.exec(dev.stderr)[1] });
}
