// What the compiler shares with the runtime, so that both read a spec alike. It is no public API.
export type { CommandElement, CommandPlan, PlatformPlans } from "../backends/command/plan.js";
export type { HttpPlan, Parameter, PathPart, Style, Styled } from "../backends/http/plan.js";
export { sameNameProblem } from "../backends/sql/engine.js";
export type { ColumnType, SqlParameter, SqlPlan } from "../backends/sql/plan.js";
export { type PostgresType, PostgresTypes, TYPE_QUERY } from "../backends/sql/postgres/types.js";
export { refusalOf } from "../backends/sql/refusals.js";
export { type SqliteForm, sqliteFormOf } from "../backends/sql/sqlite/values.js";
export { keywordOf, type Token, tokenize } from "../backends/sql/tokens.js";
export { type DatabaseEntry, DRIVERS, type EngineName, passwordsIn, sqliteFileOf } from "../contract/database.js";
export { cacheRoot } from "../pool/cache.js";
export { isFromCaller, nameOf, type Placeholder } from "../contract/placeholders.js";
export type { ToolResult } from "../contract/content.js";
export { wholeResult } from "../contract/kept-result.js";
export { readFailure } from "../contract/failure-text.js";
export { isOptional, parseUriTemplate } from "../contract/uri-template.js";
export { type Flag, parseCommandLine, SERVER_FLAGS } from "../shell/flags.js";
export {
  type CredentialEntry,
  type EmbeddedFile,
  HINTS,
  isSafeToRepeat,
  type Hint,
  type RoutePart,
  type SandboxGrants,
  type TextTemplate,
  type ValueTemplate,
  type WorkerRules,
  type WorkerText,
} from "../contract/definition.js";
export {
  allowedBeyond,
  type ListedPolicy,
  policiesInWords,
  policyFor,
  uniteGrants,
} from "../contract/sandbox-policy.js";
export { counted } from "../contract/counted.js";
export { errorCode, errorMessage, isUsageError, UsageError } from "../contract/errors.js";
export {
  escapeSeparators,
  getOwn,
  isObject,
  type JsonObject,
  jsonEqual,
  pointerSegments,
  preview,
  setOwn,
} from "../contract/json.js";
export { nestsDeeperThan } from "../contract/json-depth.js";
export { LONGEST_TIMER_MS } from "../core/options.js";
export { didYouMean, nearest } from "../contract/suggest.js";
export { writeAtomically } from "../sandbox/atomic-write.js";
export { isInside, toPosix } from "../sandbox/real-path.js";
export { explain, type Explanation } from "../contract/schema/explain.js";
export { isArray, limitsOf, typeName } from "../contract/schema/in-words.js";
export { fits } from "../contract/schema/match.js";
export { nest } from "../contract/schema/nest.js";
export { mapSubschemas, NESTING, type Nesting, type Visitor } from "../contract/schema/subschemas.js";
export { SUMMARISED, summarise } from "../contract/schema/summary.js";
export { jsonBytes } from "../contract/bytes.js";
export { hasDuplicates, isAmong } from "../contract/schema/checks.js";
export { MAX_VIOLATIONS } from "../contract/schema/violations.js";
export { FORMATS as FORMAT_CHECKS } from "./formats.js";
export { isExactNumeral } from "../contract/numbers.js";
export { resolveReference, type Shape, Slot } from "../contract/schema/shape.js";
export { fillDefaults } from "../contract/schema/walk.js";
export {
  ALIASES_KEYWORD,
  compilePattern,
  PATH_KEYWORD,
  type Schema,
  type SchemaObject,
  type Validator,
} from "../contract/schema/types.js";
export { fieldRows, rowOf, withNotes } from "../features/site/field-rows.js";
export { markdownBlock, markdownCell, markdownCode, markdownText } from "../features/site/markdown.js";
export { siteFiles } from "../features/site/files.js";
export type { SiteCatalog } from "../features/site/site.js";
export { summaryOf } from "../features/site/summary.js";

export { rename, RENAME_MS } from "../system/rename.js";
export { LOAD_CHUNK } from "../system/chunks.js";
export { decodeText } from "../system/text.js";
export { describeServer, type ServerDescription } from "../backends/upstream/describe.js";
export type { UpstreamTool } from "../backends/upstream/upstream.js";
