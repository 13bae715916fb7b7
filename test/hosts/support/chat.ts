import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { BUNDLED_SERVER, makeFolder } from "../../support/project.js";
import { HOSTS, NODE } from "./hosts.js";
import { mockModel } from "./model.js";

const plain = (name) => name.replace(/\W/g, "_");

/**
 * Runs `mcp install` in an empty home, starts the host, and resolves once the host has sent its model the first request.
 * `install` has that command's own flags, `flags` the server's, and `env` the variables of the person's shell.
 */
export async function startChat(name, options = {}) {
  const {
    file = BUNDLED_SERVER,
    server = "toolwright",
    cwd = makeFolder(),
    install = [],
    flags = [],
    isTrusted = true,
  } = options;
  const host = HOSTS[name];
  const home = makeFolder({ "tmp/.keep": "", ...host.home }, "home-");
  const env = {
    HOME: home,
    TMPDIR: path.join(home, "tmp"),
    PATH: `${path.dirname(NODE)}:${process.env.PATH}`,
    LANG: "C.UTF-8",
    ...options.env,
  };
  const installing =
    host.client &&
    spawnSync(NODE, [file, "mcp", "install", host.client, ...install, "--", ...flags], { cwd, env, encoding: "utf8" });
  if (installing?.status) throw new Error(installing.stderr);
  options.afterInstall?.({ cwd, home });

  const model = await mockModel(host.api);
  const serverCommand = [NODE, file, "--workspace", cwd, ...flags];
  const launch = host.launch({ url: model.url, server, serverCommand, isTrusted });
  const log = path.join(home, "host.log");
  const output = fs.openSync(log, "w");

  const child = spawn(launch.command[0], launch.command.slice(1), {
    cwd,
    env: { ...env, ...launch.env, PWD: cwd },
    stdio: ["ignore", output, output],
    detached: true,
  });
  fs.closeSync(output);
  const exit = once(child, "exit");
  const said = () => fs.readFileSync(log, "utf8");
  const stop = async () => {
    try {
      process.kill(-Number(child.pid), "SIGKILL");
    } catch {
      // It has ended by itself.
    }
    await exit;
    model.close();
  };

  let request;
  const nextRequest = async () => {
    request = await Promise.race([model.request(), exit.then(() => undefined)]);
    if (request) return;
    await stop();
    throw new Error(`${name} ended:\n${said()}`);
  };
  const listed = () => host.api.tools(request);
  let calls = 0;
  const ask = async (tool, input) => {
    const id = `call_${++calls}`;
    model.answer({ id, tool: typeof tool === "string" ? listed().find((each) => each.name === tool) : tool, input });
    await nextRequest();
    return host.api.result(request, id);
  };

  await nextRequest();
  const [prompt, opening] = [host.api.prompt(request), JSON.stringify(request)];
  const tools = host.tools
    ? await host.tools(ask, listed, server)
    : listed().filter((tool) => tool.name.startsWith(host.prefix ?? server));
  const tool = (own) =>
    tools.find((each) => new RegExp(`^(mcp_+)?(${server}_+)?${plain(own)}$`).test(plain(each.name)));
  return {
    /** What `mcp install` printed. */
    installed: installing?.stdout,
    /** The first request, as JSON. */
    opening,
    /** All the text of the first request, but for its tools. */
    prompt,
    /** The server's tools as the model is shown them: `name`, `description`, `schema`, and the whole as `sent`. */
    tools,
    tool,
    said,
    stop,
    /** Resolves with the `text` and the `images` that reach the model. */
    call(own, input = {}) {
      const found = typeof own === "string" ? tool(own) : own;
      if (!found)
        throw new Error(`${name} did not offer ${own}, but: ${tools.map((each) => each.name).join(", ")}\n${said()}`);
      return host.call ? host.call(ask, found, input) : ask(found, input);
    },
    /** The model ends its turn. Resolves with the host's exit code. */
    async finish() {
      model.answer();
      return (await exit)[0];
    },
  };
}
