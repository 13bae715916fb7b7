// Preloaded, it ends a process's output with the peak of its memory in kB. On Linux, that of its children is added.
const fs = require("node:fs");

function peakOfChildren() {
  const list = `/proc/self/task/${process.pid}/children`;
  const children = fs.existsSync(list) ? (fs.readFileSync(list, "utf8").match(/\d+/g) ?? []) : [];
  const peakOf = (id) => Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${id}/status`, "utf8"))?.[1] ?? 0);
  return children.reduce((sum, id) => sum + peakOf(id), 0);
}

// The bundler's process is still there, since it ends when this one does.
if (require("node:worker_threads").isMainThread)
  process.on("exit", () => fs.writeSync(1, `\n${process.resourceUsage().maxRSS + peakOfChildren()}`));
