// Each function of the project's own that a spec names, with what it is held to.
import { settingsNeededBy } from "../emit/context-types.js";
import { type AnyEntry, type Code, type Contract, entriesOf, type Group, type Model } from "../model/model.js";
import { without } from "../model/subschemas.js";
import { contentHash } from "../shared/files.js";
import { shownPath } from "../spec/source-file.js";

/** They limit values, and leave types as they are. */
const LIMITS = new Set(
  "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format uniqueItems".split(
    " ",
  ),
);
const shapes = new WeakMap<Contract, string>();

export interface Subject {
  code: Code;
  /** Its type, in terms of `types`, which is generated/types.ts, and `runtime`. */
  type: string;
  entry?: AnyEntry;
  /** Changes with all in the specs that bears on its type, and not with their wording. */
  contract: string;
}

export function subjectsOf(model: Model): Subject[] {
  const { projectDir, server, groups, settings, workers, hooks } = model;
  const entries = entriesOf(model);
  const where = (code: Code | undefined): unknown => code && [shownPath(projectDir, code.file), code.exportName];
  const shared = contentHash(
    JSON.stringify([
      settings.map(({ name, contract, required, group }) => [name, shapeOf(contract), required, group]),
      [server.setup, ...groups.map((group) => group.setup)].flatMap((setup) => where(setup) ?? []),
      workers.map(({ name }) => name),
    ]),
  );
  const subject = (code: Code | undefined, type: string, terms: unknown, entry?: AnyEntry): Subject[] =>
    code && !code.isIncluded
      ? [{ code, type, entry, contract: contentHash(JSON.stringify([shared, where(code), type, terms])) }]
      : [];
  const named = (code: Code | undefined, terms: unknown, entry?: AnyEntry): Subject[] =>
    subject(code, `types.${code?.typeName}`, terms, entry);
  const setup = (code: Code | undefined, group?: Group): Subject[] => {
    const config = code && group && settingsNeededBy(model, group).length > 0 ? `${group.identifier}Config` : "Config";
    return subject(code, `(config: types.${config}) => unknown`, []);
  };
  const termsOf = (entry: AnyEntry): unknown => [
    entry.name,
    shapeOf(entry.input),
    entry.group?.name,
    entry.kind === "tool" && [entry.output && shapeOf(entry.output), entry.hints.includes("read-only")],
  ];
  return [
    ...entries.flatMap((entry) => [
      ...named(entry.backend.kind === "code" ? entry.backend.code : undefined, termsOf(entry), entry),
      ...named(entry.kind === "tool" ? undefined : entry.complete, termsOf(entry), entry),
    ]),
    ...setup(server.setup),
    ...groups.flatMap((group) => setup(group.setup, group)),
    ...workers.flatMap((worker) => subject(worker.setup, "runtime.WorkerSetup<types.Config>", [])),
    ...hooks.middleware.flatMap(({ code, group }) =>
      named(code, entries.filter((entry) => !group || entry.group?.name === group.name).map(termsOf)),
    ),
    ...named(hooks.audit?.code, []),
    ...named(hooks.authenticate?.code, []),
  ];
}

function shapeOf(contract: Contract): string {
  if (!shapes.has(contract))
    shapes.set(contract, JSON.stringify(without(contract.checked, (keyword) => LIMITS.has(keyword))));
  return shapes.get(contract)!;
}
