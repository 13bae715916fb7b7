import path from "node:path";
import { BUNDLED_SERVER, makeFolder, ROOT } from "../support/project.js";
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

export const relay = (wire, server, tool, args, params) => wire.call("mcp__call", { server, tool, args }, params);
