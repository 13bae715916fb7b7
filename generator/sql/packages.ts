// The packages that a project with a database installs itself.
import { createRequire } from "node:module";
import path from "node:path";
import { DRIVERS, type EngineName } from "toolwright/internal/compiler";

export const PGLITE = "@electric-sql/pglite";

/** What a schema is loaded into. */
export const EMBEDDED: Record<EngineName, { name: string; install: string }> = {
  postgres: { name: PGLITE, install: `--save-dev ${PGLITE}` },
  sqlite: DRIVERS.sqlite,
};

export function requireFrom(projectDir: string): NodeJS.Require {
  return createRequire(path.join(projectDir, "package.json"));
}
