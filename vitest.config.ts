import os from "node:os";
import url from "node:url";
import { defineConfig } from "vitest/config";

const source = (file) => url.fileURLToPath(new URL(file, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: "toolwright/upstream", replacement: source("runtime/upstream.ts") },
      { find: "toolwright/runtime", replacement: source("runtime/index.ts") },
      { find: "toolwright/parsers/lisp", replacement: source("runtime/parsers/lisp/index.ts") },
      { find: /^toolwright\/(.*)$/, replacement: `${source("runtime")}/$1.ts` },
    ],
  },
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["**/node_modules/**", "test/released/*/projects/**"],
    globalSetup: "test/support/scratch.ts",
    // Most tests start real processes, and then often wait for them.
    maxWorkers: Math.max(3, os.availableParallelism() - 1),
    // Tests reach only loopback, and extra certificates slow the start of every Node process.
    env: { NODE_EXTRA_CA_CERTS: "" },
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 15_000, interval: 20 } },
  },
});
