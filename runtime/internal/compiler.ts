// What the compiler shares with the runtime, so that both read a spec alike. It is no public API.
export type { CommandElement, CommandPlan, PlatformPlans } from "../backends/command/plan.js";
export type { HttpPlan, Parameter, PathPart, Style, Styled } from "../backends/http/plan.js";
export type { Placeholder } from "../backends/placeholders.js";
export { readFailure } from "../call/failure-text.js";
export { isOptional, parseUriTemplate } from "../call/uri-template.js";
export { type Flag, parseCommandLine, SERVER_FLAGS } from "../cli/flags.js";
export { startOptions } from "../cli/options.js";
export {
  type EmbeddedFile,
  HINTS,
  isSafeToRepeat,
  type Hint,
  type RoutePart,
  type TextTemplate,
  type ValueTemplate,
  type WorkerRules,
  type WorkerText,
} from "../core/definition.js";
export { counted } from "../core/counted.js";
export { errorCode, errorMessage, isUsageError, RpcCode, UsageError } from "../core/errors.js";
export {
  escapeSeparators,
  getOwn,
  isObject,
  type JsonObject,
  jsonEqual,
  pointerSegments,
  preview,
  setOwn,
} from "../core/json.js";
export { nestsDeeperThan } from "../core/json-depth.js";
export { DEFAULT_LIMITS, type Limits, LONGEST_TIMER_MS } from "../core/options.js";
export { didYouMean, nearest } from "../core/suggest.js";
export { errorReply, parseMessage, tooLarge } from "../protocol/messages.js";
export { META, metaOf, namesStatelessRevision } from "../protocol/revisions.js";
export { writeAtomically } from "../sandbox/atomic-write.js";
export { isInside, toPosix } from "../sandbox/real-path.js";
export { explain, type Explanation } from "../schema/explain.js";
export { isArray, limitsOf, typeName } from "../schema/in-words.js";
export { fits } from "../schema/match.js";
export { isExactNumeral } from "../schema/repair.js";
export { resolveReference, type Shape, Slot } from "../schema/shape.js";
export { fillDefaults } from "../schema/walk.js";
export { compilePattern, PATH_KEYWORD, type Schema, type SchemaObject, type Validator } from "../schema/types.js";
export { fieldRows, rowOf, withNotes } from "../site/field-rows.js";
export { markdownBlock, markdownCell, markdownCode, markdownText } from "../site/markdown.js";
export { siteFiles } from "../site/files.js";
export type { SiteCatalog } from "../site/site.js";
export { summaryOf } from "../site/summary.js";
export { readBody } from "../transports/http/body.js";
export { sendJson } from "../transports/http/respond.js";
export { LineReader, TOO_LONG } from "../transports/line-reader.js";
export { type Address, listen } from "../transports/listener.js";
export { listTools } from "../upstream/list-tools.js";
export type { UpstreamTool } from "../upstream/upstream.js";
