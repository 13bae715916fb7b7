import os from "node:os";
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

const isCutOff = Object.values(os.networkInterfaces()).every((addresses) =>
  addresses.every(({ internal }) => internal),
);
if (!process.env.HOSTS_FOLDER || !isCutOff) throw new Error('Start these tests with "npm run test:hosts".');

export default defineConfig({
  ...base,
  test: { ...base.test, include: ["test/hosts/*.hosts.ts"], testTimeout: 180_000, hookTimeout: 180_000 },
});
