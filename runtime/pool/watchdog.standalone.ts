// Kills what a dead server left. Its arguments are the mark, and the processes unless the input's last line has them.
import fs from "node:fs";
import { killTrees } from "./kill-trees.js";

const [mark, ...given] = process.argv.slice(2);
const pids = given.length > 0 ? given : (fs.readFileSync(0, "utf8").split("\n").at(-2) ?? "").split(" ");
killTrees(mark!, pids.filter(Boolean).map(Number));
