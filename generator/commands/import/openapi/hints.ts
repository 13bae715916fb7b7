// What an operation may do. A description does not say, so a POST is a guess, and one in doubt is destructive.
import { objectOf, textOf } from "./document.js";
import { wordsOf } from "./names.js";
import type { Operation } from "./operations.js";

const wordSet = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** Seldom nouns, so they mean harm even at the end of a GET's path. */
const HARMS = wordSet(`delete remove revoke cancel reset purge prune wipe truncate erase kill destroy disable terminate
  deactivate unsubscribe uninstall unpublish unlink detach logout signout restart reboot shutdown flush evict regenerate
  invalidate`);
/** With one of these anywhere in its name, a POST does more than add. */
const CHANGES = wordSet(`update replace overwrite upsert edit modify patch merge close drop clear stop abort transfer
  rename move ban kick block suspend archive expire void refund payout reject deny decline dismiss eviction rollback
  revert restore rotate leave lock execute exec`);
const CHANGES_AS_VERB = wordSet("set put save change enable apply run start sync mark toggle");
const ADDS = wordSet("create add new insert append upload submit send invite register");
const READS = wordSet(`get list read fetch retrieve show view describe find search query lookup check validate count
  preview render download`);
/** Plurals that name one thing to change, and no collection to add to. */
const NO_COLLECTION = /(ss|us|is|settings|preferences|options|details|permissions|credentials)$/;

export interface Effect {
  hints: string[];
  /** What to tell the author, if the method does not settle it. */
  guess?: string;
}

export function effectOf(operation: Operation): Effect {
  const { method } = operation;
  if (method === "PUT" || method === "DELETE") return { hints: ["destructive", "idempotent"] };
  if (method === "PATCH") return { hints: ["destructive"] };
  if (/^(HEAD|OPTIONS|TRACE|QUERY)$/.test(method) || (method === "GET" && !isHarmfulGet(operation)))
    return { hints: ["read-only"] };
  if (method === "GET")
    return {
      hints: ["destructive"],
      guess: "Review the hints: these are destructive, since they read as if they write.",
    };
  return method === "POST" && onlyAdds(operation)
    ? { hints: ["additive"], guess: "Review the hints: these are additive, since they read as if nothing is lost." }
    : {
        hints: ["destructive"],
        guess: "Review the hints: these are destructive, since nothing says that they only add.",
      };
}

function isHarmfulGet(operation: Operation): boolean {
  const verb = verbOf(wordsOf(operation.id ?? "")) ?? "";
  const ending = endingOf(operation);
  const isReading = READS.has(verb) && verb !== "get";
  return (
    HARMS.has(verb) ||
    (/^(update|edit|set|create|add|send)$/.test(verb) && wordsOf(operation.id!)[0] === verb) ||
    (!isReading && (HARMS.has(ending[0] ?? "") || HARMS.has(ending.join(""))))
  );
}

function onlyAdds(operation: Operation): boolean {
  const { id = "", written } = operation;
  const [named, ending] = [wordsOf(id), endingOf(operation)];
  const summary = wordsOf(textOf(written.summary) ?? textOf(written.description) ?? "").slice(0, 3);
  const opening = (summary[0] ?? "").replace(/s$/, "");
  const doesMore = (word: string): boolean => HARMS.has(word) || CHANGES.has(word);
  const verbs = [
    opening,
    summary[1] === "or" ? (summary[2] ?? "") : "",
    ...ending.map((word) => word.replace(/s$/, "")),
  ];
  if ([...named, ...ending, ...verbs].some(doesMore)) return false;
  const verb = verbOf(named) ?? verbOf([opening]) ?? verbOf(ending.slice(0, 1));
  if (verb !== undefined) return ADDS.has(verb) || READS.has(verb);
  const last = ending.at(-1) ?? "";
  const isCollection = last.endsWith("s") && !NO_COLLECTION.test(last) && (named[0] ?? "post") === "post";
  return isCollection || "201" in objectOf(written.responses);
}

/** A name may start with its subject, as `issues/create` does. */
function verbOf(words: readonly string[]): string | undefined {
  return words.find(
    (word) => [HARMS, CHANGES_AS_VERB, ADDS, READS].some((verbs) => verbs.has(word)) || /^(update|edit)$/.test(word),
  );
}

/** The words of the path's last segment, but for its variables. `/jobs/{id}:cancel` has one. */
function endingOf({ path }: Operation): string[] {
  const last = path.split(/[?#]/)[0]!.replace(/\/$/, "").split(/[/:]/).at(-1)!;
  return wordsOf(last.replace(/\{[^{}]*\}|\.(json|xml)$/g, ""));
}
