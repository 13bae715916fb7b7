import path from "node:path";
import {
  type DatabaseEntry,
  DRIVERS,
  didYouMean,
  type EngineName,
  passwordsIn,
  sqliteFileOf,
  type TextTemplate,
} from "toolwright/internal/compiler";
import type { DatabaseSpec } from "../spec/format.js";
import { findPackage } from "../spec/includes.js";
import type { Located } from "../spec/located.js";
import { FileProblem, readSource, shownPath, type SourceFile } from "../spec/source-file.js";
import { EMBEDDED } from "../sql/packages.js";
import { schemaFilesIn } from "../sql/schema-files.js";
import type { Database } from "./model.js";
import { namesCaller, PlaceholderReader } from "./placeholders.js";
import { type Build, byName, declarations, type Scope } from "./scope.js";

/** Reads one package's `databases` into its scope. */
export function readDatabases(scope: Scope): Database[] {
  for (const { name, node } of declarations([scope], "databases", "database").toSorted(byName)) {
    const { engine } = node.value;
    const schema = node.get("schema");
    const entry = { name, owner: scope.owner, engine: engine ?? "postgres", ...readUrl(scope, node) };
    const canCheck = engine !== undefined && checkPackages(scope.build, node, engine);
    const files = schema && readSchema(scope.build, schema);
    scope.databases.set(name, { entry, schema: canCheck ? files : undefined, at: node });
  }
  return [...scope.databases.values()];
}

/** `name` may be left out where there is one. */
export function findDatabase({ build, databases }: Scope, name: Located): Database | undefined {
  const found = databaseFor(databases, name.value);
  if (found || name.isBroken) return found;
  const advice = ' Declare it under "databases".';
  if (typeof name.value === "string") {
    const message = `"${name.value}" is not a database.${didYouMean(name.value, databases.keys()) || advice}`;
    build.unknownName(name, "unknown-database", message);
  } else if (databases.size === 0) build.unknownName(name, "unknown-database", `There is no database.${advice}`);
  else build.diagnostics.error(name, "missing-key", `"database" must say which: ${[...databases.keys()].join(", ")}.`);
  return undefined;
}

export function databaseFor(databases: Scope["databases"], name: unknown): Database | undefined {
  if (name === undefined) return databases.size === 1 ? [...databases.values()][0] : undefined;
  return databases.get(name as string);
}

function readUrl(scope: Scope, node: Located<DatabaseSpec>): Pick<DatabaseEntry, "url" | "file"> {
  const { diagnostics, projectDir } = scope.build;
  const written = node.get("url");
  if (!written) return { url: [] };
  const url = new PlaceholderReader(scope).text(written);
  const isFixed = url.every((part) => typeof part === "string");
  if (namesCaller(url))
    diagnostics.error(written, "bad-placeholder", "All callers share a database's pool, so none can choose its URL.");
  if (node.value.engine === "sqlite") {
    if (!isFixed) return { url };
    if (written.value.includes(":memory:"))
      diagnostics.error(written, "bad-value", "This must be a file, since several processes open it.");
    const file = sqliteFileOf(written.value);
    return path.isAbsolute(file) ? { url } : { url, file: shownPath(projectDir, written.resolve(file)) };
  }
  if (typeof url[0] === "string" && node.value.engine && !/^postgres(ql)?:\/\//.test(url[0]))
    diagnostics.error(written.key, "bad-uri", "This must start with postgres://, or be {config.NAME}.");
  if (passwordsIn(publishedPartOf(scope, url)).some((password) => /[^\0]/.test(password))) {
    const message = 'This holds a password, which would be published. Take it from a setting with "secret: true".';
    // The diagnostic would show the line.
    diagnostics.error({ ...written.place, source: undefined }, "bad-setting", message);
  }
  return { url };
}

/** With NUL for what only the operator gives. */
function publishedPartOf({ settings, fixed }: Scope, url: TextTemplate): string {
  const textOf = (part: TextTemplate[number]): unknown =>
    typeof part === "string" ? part : "setting" in part && (fixed[part.setting] ?? settings.get(part.setting)?.default);
  return url.map((part) => (typeof textOf(part) === "string" ? (textOf(part) as string) : "\0")).join("");
}

/** Whether its schema can be loaded. Without its driver a server can be built, but not run. */
function checkPackages({ projectDir, diagnostics }: Build, node: Located<DatabaseSpec>, engine: EngineName): boolean {
  const embedded = node.value.schema === undefined ? undefined : EMBEDDED[engine];
  const missing = [...new Set([DRIVERS[engine], embedded ?? DRIVERS[engine]])].filter(
    ({ name }) => !findPackage(name, projectDir),
  );
  if (missing.length === 0) return true;
  const commands = missing.map(({ install }) => `npm install ${install}`).join(" && ");
  const message = `This database needs ${missing.map(({ name }) => name).join(" and ")}. Run: ${commands}`;
  const canCheck = !missing.some((each) => each === embedded);
  diagnostics[canCheck ? "warn" : "error"](node.at("engine"), "missing-driver", message);
  return canCheck;
}

function readSchema({ projectDir, diagnostics }: Build, written: Located<string>): SourceFile[] | undefined {
  const place = written.resolve(written.value);
  const files = schemaFilesIn(place).map((file) => {
    try {
      return readSource(projectDir, file);
    } catch (error) {
      if (!(error instanceof FileProblem)) throw error;
      diagnostics.error(written, error.code, `${shownPath(projectDir, file)} ${error.message}`);
      return undefined;
    }
  });
  if (files.length === 0)
    diagnostics.error(written, "missing-file", `${shownPath(projectDir, place)} holds no .sql file.`);
  return written.isBroken ? undefined : (files as SourceFile[]);
}
