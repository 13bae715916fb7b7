// An answer of `find_tools`: a page, whatever the size of the catalogue and of its schemas.
import { jsonBytes, shortened } from "../../contract/bytes.js";
import type { ListedTool, ServerDefinition } from "../../contract/definition.js";
import { type JsonObject, preview } from "../../contract/json.js";
import { SUMMARISED, summarise } from "../../contract/schema/summary.js";
import { didYouMean } from "../../contract/suggest.js";
import type { Catalog } from "../../core/catalog.js";
import { CALL, CALL_READ_ONLY, FIND, refuse, textOf } from "./arguments.js";
import { partAt } from "./part.js";
import { rank, wordsIn } from "./rank.js";

const DEFAULT_LIMIT = 8;
const MAX_LIMIT = 50;
/** Under 4,000 tokens, also for lists of codes, which take one for every three bytes. */
const PAGE_BYTES = 11_000;
const SMALLEST_PAGE = 2000;
/** Fewer tools are shown, rather than each in less than this. */
const SMALLEST_SHARE = 1000;
/** The best match takes this many shares. */
const BEST_WEIGHT = 3;
const GROUP_DESCRIPTION_BYTES = 200;

const NOTE = `To see more of a tool, or a part that is ${SUMMARISED}, call ${FIND} with "tool" and, if need be, "part".`;
/** For the note and the members around the lists. */
const MARGIN = jsonBytes(NOTE) + 100;

export const FIND_FIELDS = {
  query: { type: "string", description: "A few words on what you want to do, or a tool's name." },
  group: { type: "string", description: "Look only in this group." },
  limit: {
    type: "integer",
    minimum: 1,
    maximum: MAX_LIMIT,
    description: `The most tools to return (${DEFAULT_LIMIT}).`,
  },
  tool: { type: "string", description: "Show this one tool, in more depth." },
  part: { type: "string", description: "With tool: show only this argument, such as /spec/containers." },
  offset: { type: "integer", minimum: 0, description: "Skip this many tools or groups, or fields of the one tool." },
};

export interface Finder {
  definition: ServerDefinition;
  catalog: Catalog;
  /** The bound on results, which a page keeps to. */
  bound: number | undefined;
}

export async function find(finder: Finder, listed: readonly ListedTool[], given: JsonObject): Promise<JsonObject> {
  const { catalog } = finder;
  const [query, group, name, part] = ["query", "group", "tool", "part"].map((key) => textOf(given, key));
  const [limit, offset] = [Number(given.limit ?? DEFAULT_LIMIT), Number(given.offset ?? 0)];
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) refuse(`"limit" must be from 1 to ${MAX_LIMIT}.`);
  if (!Number.isInteger(offset) || offset < 0) refuse('"offset" must be a whole number, from 0.');
  const room = Math.max(SMALLEST_PAGE, Math.min(PAGE_BYTES, finder.bound ?? Infinity)) - MARGIN;
  if (name !== undefined) return closeUp(finder, named(listed, name, "tool"), part, offset, room);
  if (part !== undefined) refuse('"part" goes with "tool".');

  const tools = listed.map((tool) => ({ ...tool, group: catalog.tools.get(tool.name)!.group }));
  const counts = new Map<string | undefined, number>();
  for (const tool of tools) counts.set(tool.group, (counts.get(tool.group) ?? 0) + 1);
  const groups = [...catalog.groups.values()]
    .filter((each) => counts.has(each.name))
    .map((each) => ({
      name: each.name,
      description: each.description && shortened(each.description, GROUP_DESCRIPTION_BYTES),
      tools: counts.get(each.name),
    }));
  if (group !== undefined) named(groups, group, "group");
  const among = tools.filter((tool) => tool.group === group || (group === undefined && query !== undefined));
  const found = query === undefined ? among : rank(among, query, wordsIn);
  const wantsGroups = found.length === 0 || (query === undefined && group === undefined);
  // With both on one page, an offset counts the tools first.
  const page = pageOfTools(catalog, found.slice(offset), limit, wantsGroups ? room / 2 : room);
  const skipped = Math.max(0, offset - found.length);
  const shownGroups = wantsGroups ? firstWithin(groups.slice(skipped), room - jsonBytes(page)) : [];
  const isToolsCut = offset + page.tools.length < found.length;
  const next = offset + page.tools.length + (isToolsCut ? 0 : shownGroups.length);
  return {
    total: found.length,
    ...page,
    groups: wantsGroups ? shownGroups : undefined,
    next_offset: next < found.length + (wantsGroups ? groups.length : 0) ? next : undefined,
  };
}

function pageOfTools(
  catalog: Catalog,
  found: readonly ListedTool[],
  limit: number,
  room: number,
): { tools: JsonObject[]; more?: string[]; note?: string } {
  const sizes = found.slice(0, limit).map((tool) => jsonBytes(entryOf(catalog, tool)) + 1);
  const namesAfter = (count: number): string[] =>
    firstWithin(
      found.slice(count, count + MAX_LIMIT).map(({ name }) => name),
      room / 6,
    );
  const roomFor = (count: number): number => room - jsonBytes(namesAfter(count));
  const weight = (index: number): number => (index === 0 ? BEST_WEIGHT : 1);
  const needs = (share: number): number =>
    sizes.reduce((sum, size, index) => sum + Math.min(size, share * weight(index)), 0);
  while (sizes.length > 1 && needs(SMALLEST_SHARE) > roomFor(sizes.length)) sizes.pop();
  // The small ones are whole, and the large ones share the rest.
  const left = roomFor(sizes.length);
  let share = room;
  while (needs(share) > left) share *= 0.98;
  const tools = sizes.map((_, index) =>
    entryWithin(entryOf(catalog, found[index]!), Math.floor(share * weight(index)) - 1),
  );
  const more = namesAfter(sizes.length);
  const isSummary = needs(share) < needs(Infinity) || JSON.stringify(tools).includes(SUMMARISED);
  return { tools, more: more.length > 0 ? more : undefined, note: isSummary ? NOTE : undefined };
}

async function closeUp(
  { catalog, definition }: Finder,
  tool: ListedTool,
  part: string | undefined,
  offset: number,
  room: number,
): Promise<JsonObject> {
  let shown: JsonObject;
  if (part === undefined && offset === 0) shown = entryWithin(entryOf(catalog, tool), room);
  else {
    // What is listed may be a summary itself.
    const { tools } = (await definition.catalog()).default as { tools: ListedTool[] };
    const root = named(tools, tool.name, "tool").inputSchema;
    const head = { name: tool.name, part: shortened(part ?? "/", 200) };
    shown = { ...head, schema: summarise(partAt(root, part ?? ""), room - jsonBytes(head), { root, offset }) };
  }
  return { total: 1, tools: [shown], note: JSON.stringify(shown).includes(SUMMARISED) ? NOTE : undefined };
}

function entryOf(catalog: Catalog, { name, description, inputSchema }: ListedTool): ListedTool {
  const { hints, group } = catalog.tools.get(name)!;
  return {
    name,
    description,
    group,
    hints,
    callWith: hints.includes("read-only") ? CALL_READ_ONLY : CALL,
    inputSchema,
  };
}

function entryWithin(entry: ListedTool, bytes: number): JsonObject {
  if (jsonBytes(entry) <= bytes) return entry;
  const room = bytes - jsonBytes({ ...entry, description: "", inputSchema: {} });
  const description = shortened(entry.description, Math.max(room >> 2, room - jsonBytes(entry.inputSchema)));
  return { ...entry, description, inputSchema: summarise(entry.inputSchema, room - jsonBytes(description)) };
}

function firstWithin<Item>(items: readonly Item[], room: number): Item[] {
  let left = room;
  return items.filter((item) => (left -= jsonBytes(item) + 1) >= 0);
}

function named<Item extends { name: string }>(items: readonly Item[], name: string, noun: string): Item {
  const names = items.map((item) => item.name);
  return items[names.indexOf(name)] ?? refuse(`There is no ${noun} ${preview(name)}.${didYouMean(name, names)}`);
}
