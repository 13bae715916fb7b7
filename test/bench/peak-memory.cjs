// Preloaded, it ends a process's output with the peak of its own memory in kB.
if (require("node:worker_threads").isMainThread)
  process.on("exit", () => require("node:fs").writeSync(1, `\n${process.resourceUsage().maxRSS}`));
