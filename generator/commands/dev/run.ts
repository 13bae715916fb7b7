// `toolwright dev` and `toolwright generate --watch`. Each runs until it is told to stop.
import path from "node:path";
import { UsageError } from "toolwright/internal/compiler";
import { contents, print } from "../command.js";
import type { Outcome } from "../../compile.js";
import { readFlags } from "./flags.js";
import { HttpFront } from "./http-front.js";
import { StdioFront } from "./stdio-front.js";
import { onStopSignal, projectFolder, say, watchProject } from "./watch.js";

export async function generateOnChange(dir: string): Promise<void> {
  const stop = new AbortController();
  onStopSignal(() => stop.abort());
  await watchProject({
    projectDir: projectFolder(dir),
    signal: stop.signal,
    onBuilt: (outcome) => print([`${outcome.model ? `Generated ${contents(outcome)}. ` : ""}Watching for changes.`]),
  });
}

export async function develop(dir: string, serverFlags: readonly string[]): Promise<void> {
  const flags = readFlags(serverFlags);
  const projectDir = projectFolder(dir);
  if (flags.token === "") throw new UsageError("The token is empty.");
  const givenToken = flags.token ?? process.env.MCP_TOKEN;
  // Each server would otherwise make up its own.
  const token = givenToken === "generate" ? crypto.randomUUID().replaceAll("-", "") : givenToken;
  const launch = {
    program: path.join(projectDir, "dist/server.js"),
    flags: flags.forServer,
    env: { ...process.env, MCP_TOKEN: token, TOOLWRIGHT_DEV: "1" },
  };
  const front = flags.address ? new HttpFront(launch, flags) : new StdioFront(launch, flags);
  const stop = new AbortController();
  // The first signal lets calls finish, and the second cancels them.
  onStopSignal(() => (stop.signal.aborted ? front.servers.cancelCalls() : stop.abort()));

  const open = async (): Promise<void> => {
    await front.servers.ensureOne().catch((cause: unknown) => {
      throw new UsageError("No server can start with these flags and variables.", { cause });
    });
    if (front instanceof StdioFront) {
      if (process.stdin.isTTY) say("Serving on stdio, for a client to start. To use a browser, add --http.");
      return front.open(() => stop.abort());
    }
    const origin = await front.open(flags.address!);
    say(`${token === givenToken ? "" : `Token: ${token}\n`}toolwright dev is listening on ${origin}/mcp`);
    say(`Read and try the tools at ${origin}/docs/`);
  };
  let isOpen = false;
  let hasServed = false;
  const onBuilt = async (outcome: Outcome): Promise<void> => {
    const isSwapped = !stop.signal.aborted && outcome.model !== undefined && (await front.servers.swap());
    if (stop.signal.aborted) return;
    if (!isOpen) await open();
    isOpen = true;
    hasServed ||= isSwapped;
    if (isSwapped) say(`Serving the new build, of ${contents(outcome)}.`);
    else say(hasServed ? "The last good server keeps running." : "There are no tools until the next good edit.");
  };
  try {
    await watchProject({ projectDir, signal: stop.signal, onBuilt });
  } finally {
    await front.close();
  }
}
