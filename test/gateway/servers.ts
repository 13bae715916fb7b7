import path from "node:path";
import { vi } from "vitest";
import setup from "../../handlers/gateway/servers.js";
import { BUNDLED_SERVER, makeFolder, ROOT, writeFiles } from "../support/project.js";
import { connect } from "../support/wire.js";

const official = (name) => path.join(ROOT, `node_modules/@modelcontextprotocol/${name}/dist/index.js`);
export const EVERYTHING = official("server-everything");
export const FILESYSTEM = official("server-filesystem");

export const node = (...args) => ({ command: process.execPath, args });

/** Runs a program that first writes its pid to a file, so that a test can kill it. */
export function tracked(program, ...args) {
  const folder = makeFolder({
    "track.cjs": 'require("fs").appendFileSync(__dirname + "/pids", process.pid + " ");',
    pids: "",
  });
  return { folder, entry: node("--require", path.join(folder, "track.cjs"), program, ...args) };
}

export function gatewayFor(file, options = {}) {
  return connect(BUNDLED_SERVER, { ...options, args: ["--groups", "files", "--gateway-config", file] });
}

export function gateway(mcpServers, options) {
  return gatewayFor(path.join(makeFolder({ "mcp.json": JSON.stringify({ mcpServers }) }), "mcp.json"), options);
}

/** Reads the file `name` among `files`, of which `home/` is the user's own folder and `work/` the workspace. */
export async function loadConfig(name, files, { hasWorkspace = true } = {}) {
  const folder = makeFolder({ "work/.keep": "" });
  const texts = Object.entries(typeof files === "function" ? files(folder) : files).map(([file, data]) => [
    file,
    data.constructor === Object ? JSON.stringify(data) : data,
  ]);
  writeFiles(folder, Object.fromEntries(texts));
  const [home, work] = [path.join(folder, "home"), path.join(folder, "work")];
  const env = { KEY: "k", EMPTY: "", HOME: home, USERPROFILE: home, CLAUDE_CONFIG_DIR: "", GEMINI_CLI_HOME: "" };
  for (const [variable, value] of Object.entries(env)) vi.stubEnv(variable, value);
  const gateway = await setup({ gatewayConfig: path.join(folder, name) });
  const servers = (await gateway.serversIn(hasWorkspace ? work : undefined)).filter((server) => server.isEnabled);
  return { folder, home, work, servers, names: servers.map((server) => server.name) };
}

export const relay = (wire, server, tool, args, params) => wire.call("mcp__call", { server, tool, args }, params);
