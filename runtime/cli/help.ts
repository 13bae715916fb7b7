import type { ServerDefinition, SettingEntry } from "../core/definition.js";
import type { Flag } from "./flags.js";

type Row = readonly [term: string, meaning: string];

export function helpText(definition: ServerDefinition, flags: readonly Flag[], program: string): string {
  const sections: [title: string, rows: Row[]][] = [
    [
      "Usage",
      [
        [`${program} [mcp serve] [flags]`, "Serve MCP"],
        [`${program} mcp bridge [--host HOST] [--port N]`, "Join stdio to a server that runs with --tcp"],
      ],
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
  ];
  const shown = sections.filter(([, rows]) => rows.length > 0).map(([title, rows]) => `${title}:\n${table(rows)}`);
  return `${[`${definition.title ?? definition.name} ${definition.version}`, ...shown].join("\n\n")}\n`;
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
  const width = Math.max(...rows.map(([term]) => term.length));
  return rows
    .map(([term, meaning]) => `  ${term.padEnd(width)}  ${meaning.trim().replace(/\s+/g, " ")}`.trimEnd())
    .join("\n");
}
