import { CALLER_FLAGS, type Command, serverFlagsOf } from "../command.js";

export const DEV: Command = {
  name: "dev",
  takesRest: true,
  help: "Serve the project, and swap the server at each edit. Its flags follow --",
  flags: [
    { name: "http", help: "Serve HTTP in place of stdio, with a form for each tool at /docs" },
    { name: "port", value: "N", help: "The port (3000); 0 picks a free one" },
    { name: "inspect", help: "Let a debugger attach to the server, at 127.0.0.1:9229" },
    { name: "inspect-port", value: "N", help: "The same, at another port" },
    ...CALLER_FLAGS,
  ],
  async run({ dir, flags, rest }) {
    const ports = (flags.get("port") ?? []).map((port) => `--port=${port}`);
    const serverFlags = [...(flags.has("http") ? ["--http"] : []), ...ports, ...serverFlagsOf({ flags, rest })];
    const debuggerPort = flags.get("inspect-port")?.at(-1) ?? (flags.has("inspect") ? "9229" : undefined);
    await (await import("./run.js")).develop(dir, serverFlags, debuggerPort);
    return true;
  },
};
