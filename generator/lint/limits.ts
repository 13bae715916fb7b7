// What hosts accept, from their sources, their docs and their users' reports, as of December 2026. Hosts change, so the
// numbers are here and the rules only read them. A table lists its strictest limit first.

export interface Limit {
  most: number;
  /** The host, and what it does past the limit. */
  consequence: string;
}

export interface NameLimit extends Limit {
  /** The name as that host measures it. */
  spell(server: string, tool: string): string;
  isError?: true;
}

const claudeCodeName = (server: string, tool: string): string => `mcp__${server}__${tool}`;

export const NAME_LENGTH: readonly NameLimit[] = [
  { most: 59, spell: (server, tool) => server + tool, consequence: "Cursor leaves the tool out" },
  { most: 64, spell: claudeCodeName, consequence: "requests can fail in Claude Code and VS Code" },
  { most: 128, spell: claudeCodeName, consequence: "Claude Code drops the tool", isError: true },
];

/** Gemini CLI keeps only the two ends of a longer name. */
export const SHORTENED_NAME = { most: 63, head: 28, tail: 32 };

export const ARGUMENT_NAME = { most: 64, pattern: /^[A-Za-z0-9_.-]+$/ };

export const TOOL_COUNT: readonly Limit[] = [
  { most: 40, consequence: "Cursor may show the model no more" },
  { most: 128, consequence: "Copilot fails each prompt" },
  { most: 512, consequence: "Gemini refuses the request" },
];

export const INSTRUCTIONS_LENGTH: readonly Limit[] = [{ most: 2048, consequence: "Claude Code may cut the text" }];

export const DESCRIPTION_LENGTH: readonly Limit[] = [
  { most: 1024, consequence: "Azure OpenAI refuses the request" },
  ...INSTRUCTIONS_LENGTH,
];

export const SCHEMA_BYTES: readonly Limit[] = [
  { most: 5000, consequence: "Codex strips its descriptions, and then its depth" },
];

export const CALL_SECONDS = 60;

export const STRING_FORMATS = {
  Gemini: ["date-time", "enum"],
  "OpenAI's strict mode": ["date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"],
};

export const BYTES_PER_TOKEN = 4;

/** A sentence on each limit that a size passes, or undefined if it passes none. */
export function overruns(size: number, limits: readonly Limit[]): string | undefined {
  const passed = limits.filter(({ most }) => size > most);
  return passed.map(({ most, consequence }) => `Past ${most}, ${consequence}.`).join(" ") || undefined;
}
