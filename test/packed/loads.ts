// Which of a server's files have run, whatever the bundler names them.
import fs from "node:fs";
import path from "node:path";
import url from "node:url";
import { makeFolder, read } from "../support/project.js";

/** The libraries for batch files and blocked renames. test/windows runs them. */
const isForWindows = ({ name, text }) => name.endsWith(".cjs") && /%%cd:~,%|retryifyAsync/.test(text);

export function recordLoads() {
  const dir = makeFolder({ loads: "" });
  const preload = JSON.stringify(path.join(import.meta.dirname, "record-loads.cjs"));
  return {
    /** For each server whose loads count. */
    env: { NODE_OPTIONS: `--require ${preload}`, LOADS_FILE: path.join(dir, "loads") },
    /** Servers share the runtime's chunks, so a file has run if one with the same text has. */
    neverRun(...folders) {
      const loaded = new Set(
        read(dir, "loads")
          .split("\n")
          .filter(Boolean)
          .map((each) => url.fileURLToPath(each)),
      );
      const files = folders.flatMap(codeIn);
      const built = [...loaded].filter((file) => file.includes(`${path.sep}dist${path.sep}`) && fs.existsSync(file));
      const texts = new Set(built.map((file) => fs.readFileSync(file, "utf8")));
      return [...new Set(files.filter((file) => !texts.has(file.text) && !isForWindows(file)).map(describe))];
    },
  };
}

function codeIn(folder) {
  return fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.[cm]?js$/.test(name))
    .map((name) => ({ name, text: read(folder, name) }));
}

/** A chunk's name may say little, so its sources follow it, or else its beginning. */
function describe({ name, text }) {
  const map = /^\/\/# sourceMappingURL=data:.*base64,(.*)$/m.exec(text)?.[1];
  const sources = map ? JSON.parse(Buffer.from(map, "base64").toString()).sources : text.match(/(?<=^\/\/ )\S+\.ts$/gm);
  return `${name}: ${sources?.slice(-3).join(", ") || text.replace(/^\/\/.*|\n/gm, "").slice(0, 300)}`;
}
