// Each host's own rules for variables in its list of servers.
import os from "node:os";
import path from "node:path";
import type { ConfigFile } from "./hosts.js";
import { readText } from "./read-config.js";
import { badConfig } from "./values.js";

/** `isValue` is true for the value of a variable or a header. */
export type Expand = (text: string, isValue?: boolean) => string;

export function variable(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw badConfig(`It needs the variable ${name}, which is not set.`);
  return value;
}

export function expansionFor(config: ConfigFile, workspace: string | undefined): Expand {
  switch (config.host) {
    case "claude-desktop":
    case "codex":
    case "zed":
      return (text) => text;
    case "vis":
      return (text) =>
        config.syntax === "edn"
          ? text
          : text.replace(/\$\{(\w+)\}/g, (whole, name: string) => process.env[name] ?? whole);
    case "opencode":
      return (text) =>
        text
          .replace(/\{env:([^}]+)\}/g, (_, name: string) => process.env[name] ?? "")
          .replace(/\{file:([^}]+)\}/g, (_, file: string) =>
            readText(path.resolve(path.dirname(config.path), fromHome(file))).trim(),
          );
    default:
      return dollarExpansion(config, workspace);
  }
}

export function fromHome(file: string): string {
  return file.replace(/^~(?=$|[\\/])/, () => os.homedir());
}

/** The editors' variables and `${X}` work in the files of all these hosts. They differ in what an unset one becomes. */
function dollarExpansion({ host }: ConfigFile, workspace: string | undefined): Expand {
  const braced = (whole: string, inside: string, isValue: boolean): string => {
    if (inside.startsWith("input:")) throw badConfig(`Only its editor can ask for ${whole}. Use \${env:NAME} instead.`);
    if (inside.startsWith("env:")) return process.env[inside.slice(4).trim()] ?? (host === "cline" ? whole : "");
    const [, name, fallback] = /^(\w+)(?::-(.*))?$/s.exec(inside) ?? [];
    const known = editorVariable(inside, workspace);
    if (known !== undefined || name === undefined) return known ?? whole;
    if (host === "unknown") return fallback === undefined ? variable(name) : process.env[name] || fallback;
    return process.env[name] ?? fallback ?? (host === "gemini" && isValue ? "" : whole);
  };
  return (text, isValue = false) =>
    text.replace(/\$\{([^}]*)\}|\$(\w+)|%(\w+)%/g, (whole, inside?: string, bare?: string, windows?: string) => {
      if (inside !== undefined) return braced(whole, inside, isValue);
      if (host !== "gemini") return whole;
      if (bare !== undefined) return process.env[bare] ?? (isValue ? "" : whole);
      return isValue && process.platform === "win32" ? (process.env[windows!] ?? "") : whole;
    });
}

function editorVariable(name: string, workspace: string | undefined): string | undefined {
  if (name === "userHome") return os.homedir();
  if (name === "pathSeparator" || name === "/") return path.sep;
  if (!/^workspace(Folder|Root|FolderBasename)$/.test(name)) return undefined;
  if (workspace === undefined)
    throw badConfig(`It needs \${${name}}, and there is no workspace. Start the gateway with --workspace DIR.`);
  return name.endsWith("Basename") ? path.basename(workspace) : workspace;
}
