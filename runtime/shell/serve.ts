import type { ServerDefinition } from "../contract/definition.js";

import { UsageError } from "../contract/errors.js";
import { devServer } from "../features/dev/index.js";
import { assemble, hostOf } from "../server.js";
import { entryName } from "../system/entry-name.js";
import { stderr } from "../system/log-output.js";
import type { CommandLine } from "./flags.js";
import { serverOptions, startOptions } from "./options.js";
import { CLEAN_UP_LIMIT_MS, guardProcess } from "./process-guards.js";

/** Serves until the input ends or a signal comes, and resolves when all is cleaned up. */
export async function serve(definition: ServerDefinition, line: CommandLine): Promise<void> {
  const start = startOptions(line);
  const stray = ["json", "yaml", "yes"].find((name) => line.flags.has(name));
  if (stray) throw new UsageError(`--${stray} goes with a command, and has no meaning when serving MCP.`);
  const options = serverOptions(line, definition);
  const wantsNewToken = (options.token ?? process.env.MCP_TOKEN) === "generate";
  if (wantsNewToken) options.token = crypto.randomUUID().replaceAll("-", "");
  const dev = await devServer();
  const assembly = assemble(definition, options, dev?.plugin);
  assembly.modules.before(() => guardProcess(assembly.log));
  if (dev) await assembly.ready?.();
  const host = hostOf(assembly, options);
  const listener = dev ? host.add(await dev.listen(host.dispatcher, start, options)) : await host.listen(start);

  const signalled = new Promise<void>((resolve) => {
    const onSignal = (): void => {
      // The first signal lets calls finish, and the second cancels them.
      if (host.dispatcher.isStopping) host.dispatcher.closeConnections();
      resolve();
    };
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, onSignal);
  });
  if (start.transport !== "stdio" && !dev)
    announce(definition, listener.url, options.token ?? (process.env.MCP_TOKEN || undefined), wantsNewToken);
  // With its only client gone, nobody can ask for the result of a task.
  await Promise.race([signalled, listener.ended?.then(() => host.dispatcher.closeConnections()) ?? signalled]);

  const stopped = host.stop();
  await host.dispatcher.drain();
  await Promise.race([stopped, new Promise((resolve) => setTimeout(resolve, CLEAN_UP_LIMIT_MS))]);
}

function announce(definition: ServerDefinition, url: string, token: string | undefined, showsToken: boolean): void {
  const lines = [`${definition.name} is listening on ${url}`];
  if (showsToken) lines.push(`Token: ${token}`);
  if (url.startsWith("http")) {
    const credential = definition.authenticate ? "NAME: VALUE" : token && "Authorization: Bearer TOKEN";
    const header = credential ? ` --header "${credential}"` : "";
    lines.push(`Add it to a client: claude mcp add --transport http ${entryName(definition)} ${url}${header}`);
  }
  stderr.write(`${lines.join("\n")}\n`);
}
