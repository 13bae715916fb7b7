// Stands for the Chrome that a user starts, in the tests and in the benchmark.
import { spawn } from "node:child_process";
import { once } from "node:events";

export async function startChrome(profile, port = 0) {
  const flags = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  const child = spawn(
    "chromium",
    [...flags, `--remote-debugging-port=${port}`, `--user-data-dir=${profile}`, "about:blank"],
    {
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  const closed = once(child, "close");
  let stderr = "";
  const endpoint = await new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => {
      const address = /listening on (ws:\S+)\s/.exec((stderr += text))?.[1];
      if (address) resolve(new URL(address));
    });
    closed.then(() => reject(new Error(`Chromium ended: ${stderr}`)), reject);
  });
  return {
    endpoint: endpoint.href,
    port: endpoint.port,
    url: `http://${endpoint.host}`,
    async close() {
      child.kill();
      await closed;
    },
  };
}
