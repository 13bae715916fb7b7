// An npm registry on loopback that serves what a checkout has installed, so that the real npm runs with no network.
import { exec, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { promisify } from "node:util";
import { sendJson } from "./mock-api.js";
import { makeFolder, read } from "./project.js";

/** `env` aims npm at it, with an empty cache and none of the person's settings. `shell` runs a line in that `env`. */
export async function startRegistry(checkout) {
  const packages = Object.keys(JSON.parse(read(checkout, "package-lock.json")).packages)
    .map((place) => path.join(checkout, place))
    .filter((folder) => folder !== checkout && fs.existsSync(folder))
    .map((folder) => ({ folder, manifest: JSON.parse(read(folder, "package.json")) }));

  const server = http.createServer((request, response) => {
    const [name, file] = decodeURIComponent(request.url.slice(1)).split("/-/");
    const copies = packages.filter(({ manifest }) => manifest.name === name);
    const copy = copies.find(({ manifest }) => fileOf(manifest) === file);
    if (copy) sendTarball(response, copy.folder);
    else if (file || copies.length === 0) sendJson(response, { error: `${checkout} has not installed this` }, 404);
    else {
      const versions = copies.map(({ manifest }) => [
        manifest.version,
        { ...manifest, dist: { tarball: `${url}/${name}/-/${fileOf(manifest)}` } },
      ]);
      sendJson(response, { name, versions: Object.fromEntries(versions) });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  const home = makeFolder({ npmrc: "audit=false\nfund=false\nupdate-notifier=false\nnoproxy=127.0.0.1\n" });
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/i.test(name))),
    npm_config_registry: url,
    npm_config_cache: path.join(home, "cache"),
    npm_config_userconfig: path.join(home, "npmrc"),
  };
  return {
    env,
    shell: async (cwd, line) => (await promisify(exec)(line, { cwd, env })).stdout,
    close: () => server.close().closeAllConnections(),
  };
}

function fileOf({ name, version }) {
  return `${path.posix.basename(name)}-${version}.tgz`;
}

/** npm drops the top folder whatever its name, and needs no compression. */
function sendTarball(response, folder) {
  const args = ["-cf", "-", "--exclude", "node_modules", path.basename(folder)];
  spawn("tar", args, { cwd: path.dirname(folder), stdio: ["ignore", "pipe", "inherit"] }).stdout.pipe(response);
}
