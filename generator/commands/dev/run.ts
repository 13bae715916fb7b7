// `toolwright dev` and `toolwright generate --watch`. Each runs until it is told to stop.
import { UsageError } from "toolwright/internal/compiler";
import { httpFront, type Listener, portNumber, stdioFront } from "toolwright/internal/dev";
import { contents, print } from "../command.js";
import { formatDiagnostic } from "../report.js";
import type { Outcome } from "../../compile.js";
import { readFlags } from "./flags.js";
import { Servers } from "./servers.js";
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

export async function develop(dir: string, serverFlags: readonly string[], debuggerPort?: string): Promise<void> {
  const flags = { ...readFlags(serverFlags), debuggerPort: portNumber("--inspect-port", debuggerPort) };
  const projectDir = projectFolder(dir);
  if (flags.token === "") throw new UsageError("The token is empty.");
  const givenToken = flags.token ?? process.env.MCP_TOKEN;
  // Each server would otherwise make up its own.
  const token = givenToken === "generate" ? crypto.randomUUID().replaceAll("-", "") : givenToken;
  const servers = new Servers(projectDir, flags, { ...process.env, MCP_TOKEN: token });
  const stop = new AbortController();
  // The first signal lets calls finish, and the second cancels them.
  onStopSignal(() => (stop.signal.aborted ? servers.cancelCalls() : stop.abort()));

  const open = async (): Promise<Listener> => {
    await servers.ensureOne().catch((cause: unknown) => {
      throw new UsageError("No server can start with these flags and variables.", { cause });
    });
    if (!flags.address) {
      if (process.stdin.isTTY) say("Serving on stdio, for a client to start. To use a browser, add --http.");
      return stdioFront(servers.router, () => stop.abort());
    }
    const listener = await httpFront(servers.router, flags.address);
    say(`${token === givenToken ? "" : `Token: ${token}\n`}toolwright dev is listening on ${listener.url}`);
    say(`Read and try the tools at ${listener.url.replace(/mcp$/, "docs/")}`);
    return listener;
  };
  let front: Listener | undefined;
  let hasServed = false;
  const onBuilt = async (outcome: Outcome, failure: string | undefined): Promise<void> => {
    const isSwapped = !stop.signal.aborted && outcome.model !== undefined && (await servers.swap());
    if (stop.signal.aborted) return;
    const lines = outcome.diagnostics.map(formatDiagnostic);
    if (failure !== undefined) lines.push(`toolwright failed: ${failure}`);
    if (outcome.model && !isSwapped) lines.push("The build's server did not start. The terminal has the cause.");
    servers.announce({ isServed: isSwapped, diagnostics: lines.join("\n") });
    front ??= await open();
    hasServed ||= isSwapped;
    if (isSwapped) say(`Serving the new build, of ${contents(outcome)}.`);
    else say(hasServed ? "The last good server keeps running." : "There are no tools until the next good edit.");
  };
  try {
    await watchProject({ projectDir, signal: stop.signal, otherFiles: flags.dotenvFiles, onBuilt });
  } finally {
    front?.stopListening();
    await servers.close();
    await front?.close();
  }
}
