// Search against grep, and the growth of parsing time, on SBCL's own source.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { parse } from "toolwright/parsers/lisp";
import { overStdio, STATELESS } from "./drivers.mjs";
import { BUNDLED_SERVER, interleave, report, withProcess } from "./measure.mjs";

const SBCL_SOURCE = process.env.SBCL_SOURCE ?? "/usr/share/sbcl-source";
/** Each means the same to both programs. The last is the slowest kind, which must be tried on every line. */
const PATTERNS = ["defun sxhash", "make-weak-pointer ", "defmacro with-[^ ]*lock", "[^ ]efmacro with-.*lock "];

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Its output is read, since grep stops at a file's first match when it writes to /dev/null. */
async function grep(pattern) {
  const child = spawn("grep", ["-rn", pattern, SBCL_SOURCE]);
  child.stdout.resume();
  const [status] = await once(child, "close");
  if (status !== 0) throw new Error(`grep ended with ${status}.`);
}

async function compareSearch(send, pattern) {
  let found;
  const search = async () => {
    found = (await send("tools/call", { name: "clgrep-search", arguments: { pattern } })).structuredContent;
    if (!found?.count || found.timed_out || found.limited) throw new Error(`A wrong answer: ${JSON.stringify(found)}`);
  };
  await search();
  const times = await interleave(21, {
    "grep -rn": () => timed(() => grep(pattern)),
    "clgrep-search": () => timed(search),
  });
  const hits = found.matches.flatMap((match) => match.match_lines).length;
  const files = new Set(found.matches.map((match) => match.file)).size;
  report(`Search of SBCL's source for "${pattern}" (lines: ${hits}, files: ${files})`, "ms", times, "grep -rn");
}

async function compareParsing() {
  const bytes = Buffer.concat(
    ["list", "seq", "array", "reader", "print"].map((name) =>
      fs.readFileSync(path.join(SBCL_SOURCE, `src/code/${name}.lisp`)),
    ),
  );
  // Decoding gives flat strings, as reading a file does.
  const [short, long] = [1, 10].map((copies) => Buffer.concat(Array(copies).fill(bytes)).toString());
  const times = await interleave(41, {
    // The mean of ten, so that both samples last as long and a busy machine interrupts them alike.
    once: async () => (await timed(() => Array.from({ length: 10 }, () => parse(short).forms.length))) / 10,
    "ten times": () => timed(() => parse(long)),
  });
  report(`Parsing ${Math.round(bytes.length / 1000)} kB of Lisp`, "ms", times, "once");
}

export default async function run() {
  if (!fs.existsSync(SBCL_SOURCE))
    throw new Error("Install sbcl-source, or set SBCL_SOURCE to a copy of SBCL's source.");
  await withProcess([BUNDLED_SERVER, "--groups", "lisp", "--workspace", SBCL_SOURCE], async (child) => {
    const send = await overStdio(child, STATELESS);
    for (const pattern of PATTERNS) await compareSearch(send, pattern);
  });
  await compareParsing();
}
