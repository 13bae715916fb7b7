// Parts that are the same for every project. Building the package makes them once, and stores them in build/parts/.
import fs from "node:fs";
import path from "node:path";
import { contentHash } from "./files.js";
import { PACKAGE_ROOT } from "./package-root.js";

const PARTS_DIR = path.join(PACKAGE_ROOT, "build/parts");
const SOURCES = ["package.json", "spec.schema.json", "runtime", "generator/templates/site"];

let sourcesHash: string | undefined;

/** It changes with any of the package's files that a part is made from. */
export function hashOfSources(): string {
  return (sourcesHash ??= hashOfFiles(SOURCES.map((source) => path.join(PACKAGE_ROOT, source))));
}

/** Folders count with all that they hold. */
export function hashOfFiles(files: readonly string[]): string {
  const textOf = (file: string, isFolder: boolean): string =>
    isFolder
      ? fs
          .readdirSync(file, { withFileTypes: true })
          .filter(({ name }) => !name.startsWith("."))
          .map((entry) => `${entry.name}\0${textOf(path.join(file, entry.name), entry.isDirectory())}`)
          .toSorted()
          .join("\0")
      : fs.readFileSync(file, "utf8");
  return contentHash(files.map((file) => textOf(file, fs.statSync(file).isDirectory())).join("\0"));
}

/** `make` gives JSON data, or a promise of it. */
export class PackagePart<Made> {
  #value: Made | Awaited<Made> | undefined;

  constructor(
    private readonly name: string,
    private readonly make: () => Made,
    /** What else it depends on. */
    private readonly variant = "",
  ) {}

  /** It is made afresh if its sources have changed since the package was built. */
  get(): Made | Awaited<Made> {
    return (this.#value ??= this.#stored() ?? this.make());
  }

  async store(): Promise<void> {
    const json = JSON.stringify({ sources: hashOfSources() + this.variant, value: await this.make() });
    fs.mkdirSync(PARTS_DIR, { recursive: true });
    fs.writeFileSync(this.#file, json);
  }

  #stored(): Awaited<Made> | undefined {
    try {
      const { sources, value } = JSON.parse(fs.readFileSync(this.#file, "utf8")) as Record<string, unknown>;
      return sources === hashOfSources() + this.variant ? (value as Awaited<Made>) : undefined;
    } catch {
      return undefined;
    }
  }

  get #file(): string {
    return path.join(PARTS_DIR, `${this.name}.json`);
  }
}
