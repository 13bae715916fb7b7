// What the four tools share: finding cl-spec in the image, and the statuses for work that could not start.
import { ToolError } from "toolwright/runtime";
import type { SpecAnswer, SpecEnvironment } from "../../generated/types.js";
import { askImage, type LispContext } from "../lisp/live/image.js";

type Status = SpecAnswer["status"];

/** By the code of the worker's refusal. Any other failure, such as a lost worker, stays an error. */
const STATUSES: Partial<Record<string, Status>> = {
  "no-symbol": "unresolved-symbol",
  "no-package": "unresolved-package",
  "not-registered": "not-registered",
  "invalid-arguments": "invalid-arguments",
  unsupported: "unsupported",
  timeout: "timeout",
  "lisp-error": "internal-error",
};

/** Does `work` if cl-spec is there. The answer has a `message` exactly when it was not done. */
export async function withLibrary<Fields extends object>(
  ctx: LispContext,
  work: () => Promise<Fields>,
  { generates = false } = {},
): Promise<SpecAnswer & Partial<Fields>> {
  let environment: SpecEnvironment | undefined;
  let outcome: Partial<Fields> | Pick<SpecAnswer, "status" | "message">;
  try {
    environment = await askImage<SpecEnvironment>(ctx, "spec-environment", {});
    outcome = obstacleIn(environment, generates) ?? (await work());
  } catch (error) {
    const status = error instanceof ToolError && STATUSES[error.code ?? ""];
    if (!status) throw error;
    outcome = { status, message: error.message };
  }
  return { schema_version: "1", status: "ok", ...outcome, environment } as SpecAnswer & Partial<Fields>;
}

function obstacleIn(environment: SpecEnvironment, generates: boolean): { status: Status; message: string } | undefined {
  if (!environment.cl_spec_loaded) {
    const message =
      "cl-spec is not in this image. Call load-system for cl-spec/check-it, then for the system with your specs.";
    return { status: "cl-spec-not-loaded", message };
  }
  if (environment.missing.length > 0) {
    const message = `The loaded cl-spec lacks ${environment.missing.join(", ")}. Load it again, or load a newer one.`;
    return { status: "cl-spec-incomplete", message };
  }
  if (generates && !environment.backend_available) {
    return {
      status: "backend-not-loaded",
      message: "cl-spec cannot generate inputs yet. Call load-system for cl-spec/check-it.",
    };
  }
  return undefined;
}
