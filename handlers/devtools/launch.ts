// Starts a Chromium of our own, with a profile that lasts as long as it does.
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Readable, Writable } from "node:stream";
import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import { Connection } from "./connection.js";
import { within } from "./waiting.js";

const START_MS = 30_000;
const PROGRAM_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const FLAGS = [
  // A pipe, unlike a port, is closed to the machine's other users.
  "--remote-debugging-pipe",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  // Without these two, a desktop asks its user to unlock the keyring.
  "--password-store=basic",
  "--use-mock-keychain",
];

export interface LaunchOptions {
  /** Without one, PATH and the usual places are searched. */
  program?: string;
  headless: boolean;
  /** No name or address resolves, so that even a connection made ahead of any request fails. */
  offline?: boolean;
}

export interface Chromium {
  connection: Connection;
  /** Ends its processes and removes its profile. */
  stop(): Promise<void>;
}

export async function launchChromium(spawn: ReadOnlyContext["spawn"], options: LaunchOptions): Promise<Chromium> {
  const program = options.program || findChromium();
  const profile = await fs.promises.mkdtemp(path.join(os.tmpdir(), "toolwright-chromium-"));
  const removeProfile = (): Promise<void> => fs.promises.rm(profile, { recursive: true, force: true, maxRetries: 10 });
  const command = [program, ...FLAGS, `--user-data-dir=${profile}`];
  if (options.headless) command.push("--headless");
  if (options.offline) command.push("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server");
  // Chromium refuses to run its sandbox as root.
  if (process.getuid?.() === 0) command.push("--no-sandbox");

  const child = await spawn([...command, "about:blank"], { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] }).catch(
    async (cause: Error) => {
      await removeProfile();
      throw noChromium(cause.message);
    },
  );
  const exited = once(child, "exit");
  let complaints = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (complaints = (complaints + text).slice(-1000)));
  const connection = overPipes(child.stdio[3] as Writable, child.stdio[4] as Readable);
  const stop = async (): Promise<void> => {
    // An orderly exit also removes the files that Chromium keeps outside its profile.
    connection.browser.post("Browser.close");
    await within(1000, exited);
    child.kill();
    await exited;
    connection.close();
    await removeProfile();
  };

  // A download would land in the user's own folder, outside the workspace.
  const ready = connection.browser.send("Browser.setDownloadBehavior", { behavior: "deny" });
  if (await within(START_MS, ready).catch(() => undefined)) return { connection, stop };
  await stop();
  const advice = options.headless ? "Check that it is Chrome or Chromium." : "A window needs a display. Try headless.";
  throw new ToolError(`"${program}" did not start. ${advice}\n${complaints}`.trim(), { code: "no-browser" });
}

/** Each message ends with a NUL. */
function overPipes(commands: Writable, answers: Readable): Connection {
  const connection = new Connection({
    write: (message) => commands.write(`${message}\0`),
    close: () => commands.destroy(),
  });
  const lose = (): void => connection.close("Chromium ended during the call.");
  let unread = "";
  answers.setEncoding("utf8").on("data", (text: string) => {
    const pieces = text.split("\0");
    pieces[0] = unread + pieces[0];
    unread = pieces.pop()!;
    for (const message of pieces) connection.receive(message);
  });
  answers.on("close", lose).on("error", lose);
  commands.on("error", lose);
  return connection;
}

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(Boolean);
  const extension = process.platform === "win32" ? ".exe" : "";
  const onPath = PROGRAM_NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name + extension)));
  const found = [...onPath, ...usualPlaces()].find((file) => fs.existsSync(file));
  if (!found) throw noChromium(`None of ${PROGRAM_NAMES.join(", ")} is on PATH.`);
  return found;
}

/** The installers for macOS and Windows leave PATH alone. */
function usualPlaces(): string[] {
  if (process.platform === "darwin")
    return ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
  if (process.platform !== "win32") return [];
  return ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"]
    .flatMap((variable) => process.env[variable] ?? [])
    .map((folder) => path.join(folder, "Google/Chrome/Application/chrome.exe"));
}

function noChromium(problem: string): ToolError {
  const advice = "Install Chromium or Chrome, or start the server with --chromium PATH.";
  return new ToolError(`${problem} ${advice}`, { code: "no-browser" });
}
