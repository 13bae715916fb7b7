import { notice } from "../../shared/files.js";
import { type FormField, placeholderOf } from "./user-config.js";

/** Isolated handlers, SQLite and the watchdog start `process.execPath`, and so may the author's code. */
const REAL_NODE = `// An Electron host runs this file itself. Its own program is then execPath, and may refuse to act as Node.
if (process.versions.electron) {
  const [fs, os, path] = ["node:fs", "node:os", "node:path"].map((name) => require(name));
  // A desktop app does not have the shell's PATH.
  const nvm = path.join(process.env.NVM_DIR || path.join(os.homedir(), ".nvm"), "versions/node");
  const versions = fs.existsSync(nvm) ? fs.readdirSync(nvm).sort((a, b) => b.localeCompare(a, "en", { numeric: true })) : [];
  const folders = [
    ...(process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder)),
    ...versions.map((version) => path.join(nvm, version, "bin")),
    path.join(os.homedir(), ".volta/bin"),
    "/opt/homebrew/bin",
    "/usr/local/bin",
  ];
  const name = process.platform === "win32" ? "node.exe" : "node";
  const found = folders.map((folder) => path.join(folder, name)).find((file) => fs.existsSync(file));
  // With none, what needs one fails with "node" as the missing program, and opens no second copy of the host.
  process.execPath = found ?? (process.env.ELECTRON_RUN_AS_NODE ? process.execPath : "node");
}
`;

/** The bundle's entry. A default is dropped too, since a setting that is given can switch a group on. */
export function launcherOf(fields: readonly FormField[]): string {
  const rows = fields.map((field) => {
    const { variable, flag, preset } = field;
    return `  ${JSON.stringify({ variable, flag, unset: ["", placeholderOf(field), ...(preset ? [preset] : [])] })},\n`;
  });
  return `// ${notice()}
// For a field that the person left alone, a host passes nothing, its placeholder or its default.
const fields = [
${rows.join("")}];
for (const { variable, flag, unset } of fields) {
  const value = process.env[variable] ?? "";
  if (unset.includes(value)) delete process.env[variable];
  else if (flag) process.argv.push(flag + value);
}
${REAL_NODE}require("./dist/server.js");
`;
}
