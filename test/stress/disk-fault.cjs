// Loaded with --require. From the step that FAULT_STEP counts to, the disk is full or the process is killed.
const fs = require("node:fs");

const { FAULT, FAULT_STEP, FAULT_FOLDER } = process.env;
let steps = 0;

function step() {
  if (++steps < Number(FAULT_STEP)) return;
  if (FAULT === "kill") process.kill(process.pid, "SIGKILL");
  throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });
}

function stepBefore(holder, name, applies = () => true) {
  const original = holder[name];
  holder[name] = async (...args) => {
    if (applies(...args)) step();
    return original.apply(holder, args);
  };
}

const isWatched = (file) => String(file).startsWith(FAULT_FOLDER);
for (const name of ["mkdir", "rename"]) stepBefore(fs.promises, name, isWatched);

const { open } = fs.promises;
fs.promises.open = async (file, flags = "r", mode) => {
  if (flags === "r" || !isWatched(file)) return open(file, flags, mode);
  step();
  const handle = await open(file, flags, mode);
  const writeFile = handle.writeFile.bind(handle);
  handle.writeFile = async (data) => {
    const bytes = Buffer.from(data);
    await writeFile(bytes.subarray(0, bytes.length >> 1));
    step();
    await writeFile(bytes.subarray(bytes.length >> 1));
  };
  stepBefore(handle, "datasync");
  return handle;
};
