// PostgreSQL in WebAssembly, with a project's schema in it.
import fs from "node:fs";
import path from "node:path";
import type * as PGliteModule from "@electric-sql/pglite";
import { cacheRoot, errorMessage, keywordOf, tokenize, writeAtomically } from "toolwright/internal/compiler";
import { contentHash } from "../../shared/files.js";
import { nameIn } from "../advice.js";
import type { Schema } from "../description.js";
import { PGLITE, requireFrom } from "../packages.js";
import { runFile } from "../statements.js";
import { isRefusal, mistakeOf } from "./mistakes.js";

export type PGlite = PGliteModule.PGlite;
export type Library = typeof PGliteModule;

export class EmbeddedPostgres {
  readonly library: Library;
  readonly #require: NodeJS.Require;
  readonly #extensions: PGliteModule.Extensions;

  constructor(private readonly schema: Schema) {
    this.#require = requireFrom(schema.projectDir);
    this.library = this.#require(PGLITE) as Library;
    this.#extensions = Object.fromEntries(schema.texts.flatMap(extensionsIn).flatMap((name) => this.#extension(name)));
  }

  open(files: Blob): Promise<PGlite> {
    return this.library.PGlite.create({ loadDataDir: files, extensions: this.#extensions });
  }

  /** Throws a `SchemaFault`. */
  async load(): Promise<PGlite> {
    const database = await this.open(await this.#emptyFiles());
    for (const [index, text] of this.schema.texts.entries()) {
      await runFile(text, index, "postgres", (statement) => run(database, statement));
      // A dump empties the search path.
      await database.exec("set session authorization default; reset all");
    }
    return database;
  }

  /** To make them is most of a start, so they are kept in the user's cache. */
  async #emptyFiles(): Promise<Blob> {
    const release = contentHash(fs.readFileSync(this.#require.resolve(PGLITE), "utf8") + this.#manifest());
    const file = path.join(cacheRoot(process.env), `pglite-${release}.tar.gz`);
    if (!fs.existsSync(file)) {
      const empty = await this.library.PGlite.create();
      await writeAtomically(file, Buffer.from(await (await empty.dumpDataDir("gzip")).arrayBuffer()));
      await empty.close();
    }
    return new Blob([fs.readFileSync(file)], { type: "application/x-gzip" });
  }

  #manifest(): string {
    return fs.readFileSync(path.join(this.#require.resolve(PGLITE), "../../package.json"), "utf8");
  }

  /** For one that is not found, CREATE EXTENSION fails where it stands. */
  #extension(name: string): [string, PGliteModule.Extension][] {
    const key = name.replaceAll("-", "_");
    for (const specifier of [
      `${PGLITE}/contrib/${key}`,
      `${PGLITE}/${key}`,
      `${PGLITE}-${key}`,
      `${PGLITE}-pg${key}`,
    ]) {
      try {
        const found = (this.#require(specifier) as Record<string, PGliteModule.Extension | undefined>)[key];
        if (found) return [[key, found]];
      } catch {
        // It may be in the next place.
      }
    }
    return [];
  }
}

function extensionsIn(text: string): string[] {
  if (!/\bextension\b/i.test(text)) return [];
  const tokens = [...tokenize(text, "postgres")].filter((token) => !/^(if|not|exists)$/.test(keywordOf(token)));
  const names = tokens
    .filter((_, index) => keywordOf(tokens[index - 2]) === "create" && keywordOf(tokens[index - 1]) === "extension")
    .map((token) => nameIn(token).toLowerCase());
  // It needs `cube`, which CASCADE may leave unnamed.
  return [...names, ...(names.includes("earthdistance") ? ["cube"] : [])].filter((name) => /^[\w-]+$/.test(name));
}

async function run(database: PGlite, statement: string): ReturnType<Parameters<typeof runFile>[3]> {
  const made = new Set<string>();
  for (;;) {
    try {
      await database.exec(statement);
      return undefined;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // Roles belong to the cluster, so a schema names some that it does not make.
      const role = /^role "(.*)" does not exist$/s.exec(error.message)?.[1];
      if (role === undefined || made.has(role)) {
        const isIncomplete = errorMessage(error) === "syntax error at end of input";
        return { ...(await mistakeOf(database, statement, error)), isIncomplete };
      }
      made.add(role);
      await database.exec(`create role "${role.replaceAll('"', '""')}"`);
    }
  }
}
