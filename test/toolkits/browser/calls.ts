import { expect } from "vitest";
import { BUNDLED_SERVER } from "../../support/project.js";
import { spawnServer } from "../../support/server.js";
import { errorCodeOf, StreamWire, textOf } from "../../support/wire.js";

/** A server for all the tests of a suite, which closes it. */
export async function sharedServer(args) {
  const server = spawnServer(BUNDLED_SERVER, args);
  return Object.assign(await new StreamWire(server.child.stdout, server.child.stdin, {}).open(), { server });
}

export function expectError(result, code, words = "") {
  expect([errorCodeOf(result), textOf(result)]).toEqual([code, expect.stringContaining(words)]);
}
