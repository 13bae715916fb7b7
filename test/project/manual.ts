import fs from "node:fs";
import path from "node:path";
import { read, ROOT } from "../support/project.js";

export const PAGES = [
  "README.md",
  "docs/examples/sheet/README.md",
  ...fs
    .readdirSync(path.join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

/** A block whose first line is a comment with a path is that file. */
export function filesIn(page) {
  const blocks = read(ROOT, page).matchAll(/^```\w+\n(?:#|\/\/|--) (\S+\/\S+)\n(.*?)^```/gms);
  return Object.fromEntries(Array.from(blocks, ([, file, text]) => [file, text]));
}

/** The commands of a page's `sh` blocks, and those that follow a prompt in its `console` blocks. */
export function linesIn(page) {
  return [...read(ROOT, page).matchAll(/^```(sh|console)\n(.*?)\n```/gms)].flatMap(([, kind, text]) => {
    const lines = text.replaceAll("\\\n", "").split("\n");
    return kind === "sh" ? lines : lines.filter((line) => line.startsWith("$ ")).map((line) => line.slice(2));
  });
}
