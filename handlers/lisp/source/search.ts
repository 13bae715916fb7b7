import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import type { ClgrepSearchInput, ClgrepSearchOutput } from "../../../generated/types.js";
import { typeKey } from "./addresses.js";
import { FileHits, type Match } from "./hits.js";
import { findLispFiles } from "./lisp-files.js";
import { Matcher, RUNAWAY_ADVICE } from "./matcher.js";
import { compilePattern, wholeTextFilter } from "./pattern.js";
import { LARGEST_SOURCE, Source } from "./source-file.js";
import { isGiven } from "./text.js";
import { describeTrouble } from "./trouble.js";

/** The thread runs at most this far ahead, which bounds the hits that wait in memory. */
const FILES_PER_JOB = 128;
const MOST_NOTES = 10;

export class Search {
  readonly #matcher: Matcher;
  readonly #pattern: RegExp;
  readonly #types: ReadonlySet<string | undefined>;
  readonly #matches: Match[] = [];
  readonly #notes: string[] = [];
  #current: FileHits | undefined;
  #hitCount = 0;

  constructor(
    private readonly input: ClgrepSearchInput,
    private readonly ctx: ReadOnlyContext,
  ) {
    if (!isGiven(input.pattern))
      throw new ToolError("pattern is blank. Give a regular expression.", { code: "bad-pattern" });
    this.#pattern = compilePattern("pattern", input.pattern, input.case_insensitive ? "i" : "");
    this.#types = new Set(input.form_types?.filter(isGiven).map(typeKey));
    this.#matcher = new Matcher(input.timeout_seconds, ctx.signal);
  }

  async run(): Promise<ClgrepSearchOutput> {
    const files = await this.#findFiles();
    let end = this.#matcher.isOutOfTime() ? "timed-out" : "done";
    for (let at = 0; at < files.length && end === "done"; at += FILES_PER_JOB) {
      end = await this.#search(files.slice(at, at + FILES_PER_JOB));
    }
    this.#finishFile();
    const notes = this.#notes.slice(0, MOST_NOTES);
    if (this.#notes.length > MOST_NOTES) notes.push(`${this.#notes.length - MOST_NOTES} more files had such trouble.`);
    if (end === "limited")
      notes.push(`More than ${this.input.limit} lines match. Raise limit, or narrow the pattern or the path.`);
    if (end === "timed-out")
      notes.push(
        `The search timed out after ${this.input.timeout_seconds} s, so there may be more hits. Narrow the path or simplify the pattern. ${RUNAWAY_ADVICE}`,
      );
    return {
      count: this.#matches.length,
      limited: end === "limited",
      timed_out: end === "timed-out",
      notes: notes.length > 0 ? notes : undefined,
      matches: this.#matches,
    };
  }

  async #findFiles(): Promise<string[]> {
    const { workspace } = this.ctx;
    const start = this.input.path ?? (await workspace.root());
    const stats = await workspace.stat(start);
    if (stats?.isFile()) return [start];
    if (!stats?.isDirectory())
      throw new ToolError(`There is no file or folder "${await workspace.relative(start)}".`, { code: "not-found" });
    const unreadable: string[] = [];
    const files = await findLispFiles(start, {
      recursive: this.input.recursive,
      root: (await workspace.findRoot())?.path,
      shouldStop: () => this.#matcher.isOutOfTime(),
      onUnreadable: (folder) => unreadable.push(folder),
    });
    for (const folder of unreadable) await this.#noteSkipped(folder, "it cannot be read");
    return files;
  }

  async #search(files: string[]): Promise<"done" | "limited" | "timed-out"> {
    const job = { pattern: this.#pattern, filter: wholeTextFilter(this.#pattern), files, largest: LARGEST_SOURCE };
    for await (const report of this.#matcher.run(job)) {
      if (report.kind === "done") return "done";
      if (report.kind === "skipped") await this.#noteSkipped(report.file, report.reason);
      else if (report.kind === "file") {
        this.#finishFile();
        // Other calls get a turn between files.
        await new Promise(setImmediate);
        const path = await this.ctx.workspace.relative(report.file);
        await this.#beginFile(new Source({ file: report.file, path, encoding: "utf8" }, report.text));
      } else if (report.kind === "hit" && this.#current) {
        const enclosure = this.#current.enclosing(report.start, report.end);
        if (!enclosure || (this.#types.size > 0 && !this.#types.has(enclosure.definition?.type))) continue;
        if (++this.#hitCount > this.input.limit) return "limited";
        this.#current.add(enclosure, report.start);
      }
    }
    return "timed-out";
  }

  async #beginFile(source: Source): Promise<void> {
    this.#current = undefined;
    try {
      this.#current = new FileHits(source);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      await this.#noteSkipped(source.origin.file, "it has too many forms");
    }
  }

  #finishFile(): void {
    if (!this.#current) return;
    const { source } = this.#current;
    for (const match of this.#current.matches(this.input.include_form)) this.#matches.push(match);
    if (source.tree.problems.length > 0) this.#notes.push(describeTrouble(source));
  }

  async #noteSkipped(file: string, reason: string): Promise<void> {
    this.#notes.push(`"${await this.ctx.workspace.relative(file)}" was not searched, because ${reason}.`);
  }
}
