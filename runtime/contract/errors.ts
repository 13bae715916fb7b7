// Two copies of the runtime can meet in one process, so errors are known by brand and never by `instanceof`.
const TOOL_ERROR = Symbol.for("toolwright.ToolError");
const RPC_ERROR = Symbol.for("toolwright.RpcError");
const USAGE_ERROR = Symbol.for("toolwright.UsageError");
const INTERRUPTION = Symbol.for("toolwright.Interruption");

function hasBrand(value: unknown, brand: symbol): boolean {
  return typeof value === "object" && value !== null && brand in value;
}

/** An expected failure. Its message reaches the client, so it should say what to try instead. */
export class ToolError extends Error {
  override readonly name = "ToolError";
  readonly code: string | undefined;
  readonly data: unknown;

  constructor(message: string, options: { code?: string; data?: unknown; cause?: unknown } = {}) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.code = options.code;
    this.data = options.data;
    Object.defineProperty(this, TOOL_ERROR, { value: true });
  }

  /** A handler's `instanceof` also knows the errors of the server's own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return this === ToolError ? isToolError(value) : super[Symbol.hasInstance](value);
  }
}

export function isToolError(value: unknown): value is ToolError {
  return hasBrand(value, TOOL_ERROR);
}

export const RpcCode = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  busy: -32000,
  resourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
} as const;

/** A failure of the request itself, answered as a JSON-RPC error. */
export class RpcError extends Error {
  readonly [RPC_ERROR] = true;
  /** Set if the caller lacks one of these, which HTTP must say in its status. */
  declare readonly neededScopes?: readonly string[];

  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

export function isRpcError(value: unknown): value is RpcError {
  return hasBrand(value, RPC_ERROR);
}

/** The operator started the server with options that cannot work. */
export class UsageError extends Error {
  readonly [USAGE_ERROR] = true;
}

export function isUsageError(value: unknown): value is UsageError {
  return hasBrand(value, USAGE_ERROR);
}

/** A call ended without failing. Named as `fetch` names it. */
export class Interruption extends Error {
  override readonly name = "AbortError";
  readonly [INTERRUPTION] = true;

  /** The client is expected to repeat a `paused` call, and a `moved` one goes on in another process. */
  constructor(
    message: string,
    readonly kind: "cancelled" | "paused" | "moved" = "cancelled",
  ) {
    super(message);
  }
}

export function isInterruption(value: unknown): value is Interruption {
  return hasBrand(value, INTERRUPTION);
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error's data as JSON holds it, or nothing, since the message matters more. */
export function errorData(data: unknown): unknown {
  try {
    return JSON.parse(
      JSON.stringify(data, (_key, value: unknown) => (typeof value === "bigint" ? String(value) : value)),
    );
  } catch {
    return undefined;
  }
}
