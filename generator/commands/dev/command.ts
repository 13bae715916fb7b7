import type { Command } from "../command.js";

export const DEV: Command = {
  name: "dev",
  takesRest: true,
  help: "Serve the project, and swap the server at each edit. Its flags follow --",
  flags: [
    { name: "http", help: "Serve HTTP in place of stdio, with a form for each tool at /docs" },
    { name: "port", value: "N", help: "The port (3000); 0 picks a free one" },
  ],
  async run({ dir, flags, rest }) {
    const ports = (flags.get("port") ?? []).map((port) => `--port=${port}`);
    await (await import("./run.js")).develop(dir, [...(flags.has("http") ? ["--http"] : []), ...ports, ...rest]);
    return true;
  },
};
