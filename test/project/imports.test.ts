// Each rule of .ci/imports/rules.mjs finds what it forbids, and nothing else.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { expect, test } from "vitest";
import { makeFolder, ROOT } from "../support/project.js";

const TYPE = "export type T = 1;\n";
const typeFrom = (module) => `import type { T as U } from "${module}";\n${TYPE}`;

const ALLOWED = {
  "generated/types.ts": typeFrom("../handlers/a/one.js"),
  "generator/cli/main.ts": 'import "../compile.js";\nimport "toolwright/internal/compiler";\nimport "node:fs";',
  "generator/compile.ts": TYPE,
  "handlers/a/one.ts": `import "toolwright/runtime";\nimport "yaml";\n${typeFrom("../../generated/types.js")}`,
  "runtime/server.ts": `import "node:fs";\nimport "./pool/eager.js";\nawait import("./pool/lazy.js");\n${typeFrom("ws")}`,
  "runtime/pool/eager.ts": TYPE,
  "runtime/pool/lazy.ts": 'import "yaml";\nimport "../core/plain.js";',
  "runtime/core/plain.ts": TYPE,
};

const FORBIDDEN = {
  "generator/spec/up.ts": [typeFrom("../compile.js"), "generator-layers"],
  "generator/spec/public.ts": ['import "toolwright/runtime";', "generator-uses-internal"],
  "generator/spec/direct.ts": ['import "../../runtime/core/plain.js";', "generator-uses-internal"],
  "generator/model/a.ts": ['import "./b.js";', "no-file-circle"],
  "handlers/a/internal.ts": ['import "toolwright/internal/server";', "handlers-use-public-entries"],
  "handlers/a/direct.ts": [typeFrom("../../runtime/core/plain.js"), "handlers-use-public-entries"],
  "runtime/core/up.ts": ['await import("../pool/eager.js");', "runtime-layers"],
  "runtime/pool/out.ts": [typeFrom("../../generator/compile.js"), "runtime-stands-alone"],
  "runtime/contract/node.ts": ['export type T = import("node:fs").Stats;', "core-is-portable"],
  "runtime/protocol/package.ts": [typeFrom("yaml"), "core-is-portable"],
  "runtime/index.ts": ['import "./pool/lazy.js";', "no-package-at-start-up"],
};

function check(files) {
  const options = { cwd: makeFolder(files), encoding: "utf8", env: { NO_COLOR: "1" } };
  return spawnSync(process.execPath, [path.join(ROOT, ".ci/imports/check.mjs")], options);
}

test("imports that follow the layers pass", () => {
  const { status, stdout } = check(ALLOWED);
  expect(stdout.match(/no dependency violations/g)).toHaveLength(2);
  expect(status).toBe(0);
});

test("every rule can fail", () => {
  const { status, stdout } = check({
    ...ALLOWED,
    ...Object.fromEntries(Object.entries(FORBIDDEN).map(([file, [text]]) => [file, text])),
    "generator/model/b.ts": 'import "./a.js";',
    // A circle of folders, though of no files.
    "runtime/features/x/one.ts": typeFrom("../y/two.js"),
    "runtime/features/x/two.ts": TYPE,
    "runtime/features/y/one.ts": typeFrom("../x/two.js"),
    "runtime/features/y/two.ts": TYPE,
  });
  for (const [file, [, rule]] of Object.entries(FORBIDDEN)) expect(stdout).toContain(`${rule}: ${file} →`);
  expect(stdout).toContain("no-folder-circle: runtime/features/x →");
  expect(status).toBe(1);
});
