// What hosts accept, as of December 2026. test/hosts/ shows it for the hosts that it runs, and the rest is from sources, docs
// and users' reports. Hosts change, so the numbers are here and the rules only read them. A table lists its strictest first.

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

const geminiName = (server: string, tool: string): string => `mcp_${server}_${tool}`;

export const NAME_LENGTH: readonly NameLimit[] = [
  { most: 63, spell: geminiName, consequence: "Gemini CLI cuts out its middle, and requests can fail in VS Code" },
  { most: 59, spell: (server, tool) => server + tool, consequence: "Cursor leaves the tool out" },
  {
    most: 128,
    spell: (server, tool) => `mcp__${server}__${tool}`,
    consequence: "Claude Code drops the tool",
    isError: true,
  },
];

/** Hosts rewrite a name for their models, and two names can then become one. */
export const RENAMINGS: readonly { spell: (server: string, tool: string) => string; problem: string; fix: string }[] = [
  {
    spell: (_server, tool) => tool.replace(/\W/g, "_"),
    problem: 'With "_" for "-" and ".", the OpenAI Agents SDK refuses to start, and Codex adds a hash to each name.',
    fix: "Rename it",
  },
  {
    spell: (server, tool) => geminiName(server, tool).replace(/^(.{30}).{4,}(.{30})$/, "$1...$2"),
    problem: "Gemini CLI keeps only the two ends of a long name, and then has only one of the two tools.",
    fix: "Shorten it",
  },
];

export const ARGUMENT_NAME = { most: 64, pattern: /^[A-Za-z0-9_.-]+$/ };

/** Arguments that a host adds to every tool. */
export const RESERVED_ARGUMENTS = new Map([["wait_for_previous", "Gemini CLI"]]);

export const TOOL_COUNT: readonly Limit[] = [
  { most: 40, consequence: "Cursor may show the model no more" },
  { most: 128, consequence: "Copilot fails each prompt" },
  { most: 512, consequence: "Gemini's API refuses the request" },
];

export const INSTRUCTIONS_LENGTH: readonly Limit[] = [{ most: 4096, consequence: "Claude Code cuts the text" }];

export const SUMMARY_LENGTH: readonly Limit[] = [
  { most: 250, consequence: "Codex cuts it, and shows nothing else until its model looks for a tool" },
];

export const DESCRIPTION_LENGTH: readonly Limit[] = [
  { most: 1024, consequence: "Azure OpenAI refuses the request" },
  ...INSTRUCTIONS_LENGTH,
];

export const SCHEMA_BYTES: readonly Limit[] = [{ most: 5000, consequence: "Codex strips its descriptions" }];

export const CALL_SECONDS = 60;

export const STRING_FORMATS = {
  "Gemini's API": ["date-time", "enum"],
  "OpenAI's strict mode": ["date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"],
};

export const BYTES_PER_TOKEN = 4;

/** A sentence on each limit that a size passes, or undefined if it passes none. */
export function overruns(size: number, limits: readonly Limit[]): string | undefined {
  const passed = limits.filter(({ most }) => size > most);
  return passed.map(({ most, consequence }) => `Past ${most}, ${consequence}.`).join(" ") || undefined;
}
