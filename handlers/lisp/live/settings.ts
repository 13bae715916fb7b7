import type { Config } from "../../../generated/types.js";

type Warn = (message: string) => void;

export function isOn(value: string | undefined): boolean {
  return value !== undefined && value !== "0";
}

export function isShared(config: Config): boolean {
  return isOn(config.lispNoPool) || config.lispAttach !== undefined;
}

export function readCount(variable: string, text: string, least: number, otherwise: number, warn: Warn): number {
  if (/^\s*\d+\s*$/.test(text) && Number(text) >= least) return Number(text);
  warn(`${variable} must be an integer of at least ${least}, and is "${text}". Using ${otherwise}.`);
  return otherwise;
}

export function readSizes(config: Config, warn: Warn): { spares: number; max: number } {
  const spares = readCount("CL_MCP_WORKER_POOL_WARMUP", config.lispSpares, 0, 1, warn);
  const max = readCount("CL_MCP_MAX_POOL_SIZE", config.lispMaxWorkers, 1, 16, warn);
  if (spares > max) warn(`CL_MCP_WORKER_POOL_WARMUP is above CL_MCP_MAX_POOL_SIZE. Keeping ${max} workers ready.`);
  return { spares: Math.min(spares, max), max };
}
