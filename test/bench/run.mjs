// `npm run bench` runs every section, and `npm run bench -- NAME...` those named.
import os from "node:os";

const SECTIONS = [
  "servers",
  "compiler",
  "sizes",
  "worst-cases",
  "fairness",
  "sql",
  "sandbox",
  "lisp-source",
  "lisp-live",
  "chrome",
];

const chosen = process.argv.length > 2 ? process.argv.slice(2) : SECTIONS;
const unknown = chosen.find((name) => !SECTIONS.includes(name));
if (unknown) {
  console.error(`There is no section "${unknown}". The sections are: ${SECTIONS.join(", ")}.`);
  process.exit(2);
}
console.log(
  `Node ${process.versions.node}, ${os.availableParallelism()} cores (${os.cpus()[0]?.model}). Medians of interleaved runs.`,
);
for (const name of chosen) await (await import(`./${name}.mjs`)).default();
