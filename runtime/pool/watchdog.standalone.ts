// Kills what a dead server left. Its arguments are the mark and the processes. On Windows, the input's last line has those.
import fs from "node:fs";
import { killTrees } from "./kill-trees.js";
import { killDescendants, type Lifetime } from "./windows-trees.js";

if (process.platform === "win32") {
  // The programs themselves have ended with the server, in whose job Node put them.
  const line = fs.readFileSync(0, "utf8").split("\n").at(-2);
  if (line) await killDescendants(line.split(" ").map((each) => each.split(",").map(Number) as Lifetime));
} else killTrees([process.argv[2]!], process.argv.slice(3).map(Number));
