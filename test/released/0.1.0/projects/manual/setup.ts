import type { Config } from "./generated/types.js";

export default async function setup(_config: Config) {
  return { archived: new Set<number>() };
}
