// Records its own number and that of a child, which is in no job of Node's and holds the output. With "leave", it ends.
import { spawn } from "node:child_process";
import fs from "node:fs";

const [record, mode] = process.argv.slice(2);
const child = spawn(process.execPath, ["-e", "setTimeout(() => {}, 100_000)"], { detached: true, stdio: "inherit" });
fs.writeFileSync(record, JSON.stringify([process.pid, child.pid]));
if (mode === "leave") child.unref();
