// What each host needs beside a command. test/hosts/ shows it in the hosts that it runs.
import type { Compat } from "./profiles.js";

export interface Fit {
  compat: Compat;
  /** A little under the size at which it cuts a result, since it adds words of its own. */
  maxResultBytes?: number;
  /** Members that lift its limit on a call's time to an hour. The server has each tool's own deadline. */
  patience?: Record<string, number>;
  /** Which of the person's variables reach a server: all, those that `env_vars` lists, or those that look harmless. */
  passes?: "all" | "listed" | "harmless";
  /** It offers no roots, but starts the server in the folder that it works in. */
  lacksRoots?: true;
  /** What it asks before it heeds a project's file. */
  trust?: string;
}

const FITS: Record<string, Fit | undefined> = {
  "claude-code": {
    compat: "claude-code",
    // It cuts at 50,000 characters, and also at 25,000 tokens, which dense JSON reaches sooner.
    maxResultBytes: 40_000,
    passes: "all",
    trust: "Claude Code asks once whether to use a project's server.",
  },
  codex: {
    compat: "codex",
    maxResultBytes: 38_000,
    patience: { tool_timeout_sec: 3600 },
    passes: "listed",
    lacksRoots: true,
    trust: "Codex reads this file only in a folder that it trusts. Say yes when it asks, or give codex exec --trust.",
  },
  gemini: {
    compat: "gemini",
    maxResultBytes: 38_000,
    patience: { timeout: 3_600_000 },
    passes: "harmless",
    trust: "Gemini CLI reads this file only in a folder that it trusts.",
  },
  opencode: { compat: "opencode", maxResultBytes: 48_000, patience: { timeout: 3_600_000 }, passes: "all" },
};

/** The other hosts hand schemas to model APIs, or check them, in the ways that lint knows. */
export function fitOf(client: string): Fit {
  return FITS[client] ?? { compat: "portable" };
}
