// Statements that would leave their transaction, or change the connection for its next user.
import type { EngineName } from "../../contract/database.js";
import { keywordOf, tokenize } from "./tokens.js";

const TRANSACTION = /^(begin|start|commit|end|abort|rollback(?! (work |transaction )?to\b)|prepare transaction)\b/;
const REFUSED: Record<EngineName, [start: RegExp, reason: string][]> = {
  postgres: [
    [/^(prepare|deallocate|discard all)\b/, "would disturb the statements that the server has prepared."],
    [/^copy\b/, "is not supported. Use INSERT or SELECT."],
    [/^(set|reset)\b.*(read write|transaction_read_only)/, "cannot decide whether a tool may write. Its hints do."],
  ],
  sqlite: [
    [
      /^(pragma(?! defer_foreign_keys\b)|attach|detach)\b/,
      "would change the connection for later calls. To read a pragma, select from pragma_NAME().",
    ],
    [/^vacuum\b/, "cannot run in a transaction."],
  ],
};
const WORDS_READ = 12;

/** Why a statement cannot be run, if it cannot. */
export function refusalOf(text: string, engine: EngineName): string | undefined {
  const words: string[] = [];
  for (const token of tokenize(text, engine)) {
    const word = keywordOf(token) || token.text.toLowerCase();
    // SQLite obeys a pragma even while it explains it.
    if (words.length === 0 && /^(;|explain|query|plan)$/.test(word)) continue;
    if (words.push(word) === WORDS_READ) break;
  }
  if (words.length === 0) return "This holds no statement.";
  const start = words.join(" ");
  const reason = TRANSACTION.test(start)
    ? "is not needed, since the server begins and ends each transaction."
    : REFUSED[engine].find(([pattern]) => pattern.test(start))?.[1];
  return reason && `${words[0]!.toUpperCase()} ${reason}`;
}
