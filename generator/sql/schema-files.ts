// The files of a `schema`, as migration tools and pg_dump write them.
import path from "node:path";
import { toPosix } from "toolwright/internal/compiler";
import { isFolder, listFiles } from "../spec/source-file.js";

/** Flyway's U, and the down files of golang-migrate, Diesel and Prisma. */
const UNDO = /^U[\d._]+__|(^|[._-])(down|undo|rollback)\.sql$/;
/** Versioned, baseline or repeatable. */
const FLYWAY = /^(?:([VB])(\d[\d._]*?)|R)__/;
/** A day with no time, as people name a migration by hand, goes among the tool's own by its date. */
const DATE = /(?<!\d)20\d{6,11}(?!\d)/g;
/** In dbmate, goose and sql-migrate. */
const DIRECTION = /^--\s*(?:migrate:|\+goose\s+|\+migrate\s+)(up|down)\b/gim;
/** Lines for psql that say nothing of the schema. */
const PSQL_COMMAND = /^\\(restrict|unrestrict|connect|c|set|echo|encoding)\b.*/gm;

const byNumbers = new Intl.Collator("en", { numeric: true }).compare;

/** In the order in which they run. */
export function schemaFilesIn(place: string): string[] {
  if (!isFolder(place)) return [place];
  const files = listFiles(place)
    .filter((file) => /\.sql$/i.test(file) && !UNDO.test(path.basename(file)))
    .map((file) => {
      const [flyway, kind, version] = FLYWAY.exec(path.basename(file)) ?? [];
      // Flyway goes by version in whichever folder, and runs its repeatable files last.
      const [rank, key] = version ? [0, version.replaceAll("_", ".")] : flyway ? [2, flyway] : [1, ""];
      return {
        file,
        kind,
        rank,
        key,
        name: toPosix(path.relative(place, file)).replace(DATE, (digits) => digits.padEnd(14, "0")),
      };
    })
    .toSorted((a, b) => a.rank - b.rank || byNumbers(a.key, b.key) || byNumbers(a.name, b.name));
  // A baseline stands for all versions up to its own.
  const baseline = files.findLast(({ kind }) => kind === "B");
  return files
    .filter((each) => !baseline || each === baseline || each.rank > 0 || byNumbers(each.key, baseline.key) > 0)
    .map(({ file }) => file);
}

/** All else is blanked, so that offsets stay those of the file. */
export function upwardPartOf(text: string): string {
  const blank = (part: string): string => part.replace(/[^\n]/g, " ");
  const marks = [...text.matchAll(DIRECTION)];
  const parts = marks.map((mark, index) => {
    const part = text.slice(mark.index, marks[index + 1]?.index);
    return mark[1]!.toLowerCase() === "down" ? blank(part) : part;
  });
  return (text.slice(0, marks[0]?.index) + parts.join("")).replace(PSQL_COMMAND, blank);
}
