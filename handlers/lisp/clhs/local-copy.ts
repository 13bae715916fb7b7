import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { ToolError } from "toolwright/runtime";
import { type Edition, SYMBOL_INDEX, Unreadable } from "./edition.js";

/** The copy in the folder that the operator named, or else in one of the usual places. */
export async function findLocalCopy(named: string | undefined): Promise<Edition | undefined> {
  const folder = (named ? [path.resolve(named)] : await usualPlaces())
    .flatMap((place) => [place, path.join(place, "HyperSpec")])
    .find((place) => fs.existsSync(path.join(place, SYMBOL_INDEX)));
  if (folder) return copyIn(folder);
  if (!named) return undefined;
  const message = `${named} has no ${SYMBOL_INDEX}. Start the server with --clhs set to the HyperSpec's top folder, or without it.`;
  throw new ToolError(message, { code: "no-hyperspec" });
}

async function usualPlaces(): Promise<string[]> {
  const home = os.homedir();
  const quicklisp = path.join(home, "quicklisp/dists/quicklisp/software");
  const releases = await fs.promises.readdir(quicklisp).catch(() => []);
  return [
    path.join(home, "HyperSpec"),
    ...releases.filter((name) => name.startsWith("clhs-")).map((name) => path.join(quicklisp, name, "HyperSpec-7-0")),
    ...["/usr", "/usr/local", "/opt/homebrew"].map((prefix) => `${prefix}/share/doc/hyperspec`),
  ];
}

function copyIn(folder: string): Edition {
  return {
    source: "local",
    urlOf: (file) => pathToFileURL(path.join(folder, file)).href,
    read: (file) =>
      fs.promises.readFile(path.join(folder, file), "latin1").catch(({ code }: NodeJS.ErrnoException) => {
        if (code === "ENOENT") return undefined;
        throw new Unreadable(`${path.join(folder, file)} could not be read (${code}).`);
      }),
  };
}
