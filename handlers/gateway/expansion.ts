// Each host's own rules for variables in its list of servers.
import os from "node:os";
import path from "node:path";
import { ToolError } from "toolwright/runtime";
import type { Syntax } from "./read-config.js";

/** `isEnv` is true for the value of a variable. */
export type Expand = (text: string, isEnv?: boolean) => string;

export function variable(name: string): string {
  const value = process.env[name];
  if (value === undefined)
    throw new ToolError(`It needs the variable ${name}, which is not set.`, { code: "bad-config" });
  return value;
}

export function expansionFor(file: string, syntax: Syntax): Expand {
  const folder = path.dirname(file);
  if (syntax === "yaml")
    return (text) => text.replace(/\$\{(\w+)\}/g, (whole, name: string) => process.env[name] ?? whole);
  if (
    syntax !== "json" ||
    path.basename(file) === "claude_desktop_config.json" ||
    /^\.?zed$/i.test(path.basename(folder))
  )
    return (text) => text;

  const workspace = /^\.(vscode|cursor)$/.test(path.basename(folder)) ? path.dirname(folder) : folder;
  const known = new Map(
    Object.entries({
      userHome: os.homedir(),
      workspaceFolder: workspace,
      workspaceFolderBasename: path.basename(workspace),
      pathSeparator: path.sep,
      "/": path.sep,
    }),
  );
  const isGemini = path.basename(folder) === ".gemini";
  const braced = (whole: string, inside: string): string => {
    if (inside.startsWith("input:"))
      throw new ToolError(`Only its editor can ask for ${whole}. Use \${env:NAME} instead.`, { code: "bad-config" });
    if (inside.startsWith("env:")) return process.env[inside.slice(4)] ?? "";
    const [, name, fallback] = /^(\w+)(?::-(.*))?$/s.exec(inside) ?? [];
    if (known.has(inside) || name === undefined) return known.get(inside) ?? whole;
    return fallback === undefined && !isGemini ? variable(name) : process.env[name] || (fallback ?? "");
  };
  return (text, isEnv) =>
    text.replace(/\$\{([^}]*)\}|\$(\w+)/g, (whole, inside: string | undefined, bare: string) => {
      if (inside !== undefined) return braced(whole, inside);
      return isGemini && isEnv ? (process.env[bare] ?? "") : whole;
    });
}
