import type { ServerDefinition, SettingEntry } from "../contract/definition.js";
import type { Flag } from "./flags.js";
import { CLIENT_NAMES } from "../system/clients.js";

export type Row = readonly [term: string, meaning: string];

/** A longer term stands on a line of its own. */
const WIDEST_TERM = 40;

const MCP_COMMANDS: readonly Row[] = [
  ["serve [flags]", "Serve MCP, even on a terminal"],
  ["bridge [--host HOST] [--port N]", "Join stdio to a server that runs with --tcp"],
  ["read URI", "Read a resource"],
  ["prompt NAME [--field VALUE]", "Get a prompt"],
  [
    "install CLIENT [--scope project|user] [--dry-run] [--plain] [-- flags]",
    `Add this server to one of: ${CLIENT_NAMES.join(", ")}`,
  ],
  ["uninstall CLIENT [--scope project|user] [--dry-run]", "Take it out again"],
  ["completion bash|zsh|fish [NAME]", "Print a script that completes this program's commands"],
];

export function mcpHelp(program: string, action = ""): string {
  const rows = MCP_COMMANDS.filter(([term]) => term.startsWith(action));
  return sections("", [["Usage", rows.map(([term, meaning]) => [`${program} mcp ${term}`, meaning])]]);
}

export function helpText(
  definition: ServerDefinition,
  flags: readonly Flag[],
  program: string,
  commands: readonly Row[],
): string {
  return sections(`${definition.title ?? definition.name} ${definition.version}`, [
    [
      "Usage",
      [
        [`${program} [flags]`, "Serve MCP. On a terminal, start the REPL"],
        [`${program} [flags] COMMAND [--help]`, "Call a tool"],
      ],
    ],
    [
      "Commands",
      [...commands, ...MCP_COMMANDS.map(([term, meaning]): Row => [`mcp ${term.replace(/ \[.*/, "")}`, meaning])],
    ],
    ["Flags", flags.map(({ name, value, help }) => [`--${name}${value ? ` ${value}` : ""}`, help])],
    [
      "Groups",
      definition.groups.map((group) => [
        group.name,
        `${group.description ?? ""}${group.enabled ? "" : " (off by default)"}`,
      ]),
    ],
    ["Settings", definition.settings.map((setting) => [setting.name, describeSetting(setting)])],
    [
      "Variables",
      [
        ["MCP_PROJECT_ROOT", "The workspace root of sessions that set none"],
        ["MCP_ENABLE_TOOL_GROUPS", "Groups to serve as well"],
        ["MCP_LOG_LEVEL", "debug, info (the default), warn or error"],
        ["MCP_LOG_FILE", "A file that the log is appended to"],
      ],
    ],
  ]);
}

/** A heading, then each titled table that has rows. */
export function sections(heading: string, tables: readonly (readonly [title: string, rows: readonly Row[]])[]): string {
  const shown = tables.filter(([, rows]) => rows.length > 0).map(([title, rows]) => `${title}:\n${table(rows)}`);
  return `${[heading, ...shown].filter(Boolean).join("\n\n")}\n`;
}

function describeSetting(setting: SettingEntry): string {
  const notes = [
    setting.required && "required",
    setting.secret && "secret",
    setting.env && `variable ${setting.env}`,
    setting.default !== undefined && `default ${JSON.stringify(setting.default)}`,
  ].filter(Boolean);
  return `${setting.description ?? ""}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
}

function table(rows: readonly Row[]): string {
  const width = Math.max(0, ...rows.map(([term]) => term.length).filter((length) => length <= WIDEST_TERM));
  const lines = rows.map(([term, meaning]) => {
    const start = term.length > width ? `${term}\n  ${" ".repeat(width)}` : term.padEnd(width);
    return `  ${start}  ${meaning.trim().replace(/\s+/g, " ")}`.trimEnd();
  });
  return lines.join("\n");
}
