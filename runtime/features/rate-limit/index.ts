import { UsageError } from "../../contract/errors.js";
import type { FlagSet } from "../../contract/flags.js";
import { isLocalOnly } from "../../protocol/plugin.js";
import type { Plugin } from "../../protocol/http/plugin.js";

const BEYOND_LOOPBACK = { requests: 1200, seconds: 60 };

export interface RateLimitOptions {
  /** For each caller on HTTP. Beyond loopback there is a default. */
  rateLimit?: { requests: number; seconds: number } | false;
}

export const rateLimitFlags: FlagSet<RateLimitOptions> = {
  flags: [
    {
      name: "rate-limit",
      value: "N[/s|/h]|off",
      help: "Requests a minute for each caller (1200 beyond loopback)",
      needs: "http",
    },
  ],
  read(given) {
    const text = given.last("rate-limit");
    if (text === undefined) return {};
    if (text === "off" || text === "0") return { rateLimit: false };
    const [, count, unit = "m"] = /^([1-9]\d*)(?:\/(s|m|min|h))?$/.exec(text) ?? [];
    if (!count)
      throw new UsageError(`--rate-limit takes requests a minute, or such as 20/s or 5000/h, or off, not "${text}".`);
    return { rateLimit: { requests: Number(count), seconds: { s: 1, h: 3600 }[unit] ?? 60 } };
  },
};

export function rateLimit(options: RateLimitOptions): Plugin {
  return {
    async http(opening) {
      const limit = options.rateLimit ?? (isLocalOnly(opening) === false && BEYOND_LOOPBACK);
      return limit ? new (await import("./limiter.js")).Limiter(limit) : undefined;
    },
  };
}
