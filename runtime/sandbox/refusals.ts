// To a program, a refusal looks like a missing file or a dead network. This tells its caller the likely cause.
import fs from "node:fs";
import { plainText } from "../contract/content.js";
import { errorMessage, isInterruption, isRpcError, isToolError, ToolError } from "../contract/errors.js";
import type { Log } from "../core/log.js";
import type { Call } from "../core/pipeline/call.js";
import type { Stage } from "../core/pipeline/stage.js";
import type { Confinement } from "./confinement.js";

const REFUSED_PATH =
  /\bE(ROFS|ACCES|PERM|NOENT|BUSY)\b|read-only (file|disk)|permission denied|not permitted|no such file|does not exist|resource busy|cannot find module|no module named|not a git repository|tell me who you are/i;
const REFUSED_CONNECTION =
  /\bE(NETUNREACH|CONNREFUSED|AI_AGAIN|NOTFOUND)\b|unreachable|connection refused|(not|n't|failed to) (resolve|connect)|name resolution|fetch failed/i;

export function explainRefusals(confinementOf: (call: Call) => Confinement | undefined, log: Log): Stage {
  return async (call, next) => {
    try {
      const result = await next(call);
      const text = result.isError ? result.content.map((block) => ("text" in block ? block.text : "")).join() : "";
      const note = text && noteOn(text, confinementOf(call));
      return note ? { ...result, content: [...result.content, plainText(note)] } : result;
    } catch (error) {
      const note = !isInterruption(error) && !isRpcError(error) && noteOn(errorMessage(error), confinementOf(call));
      if (!note) throw error;
      if (isToolError(error)) throw new ToolError(`${error.message}\n${note}`, { code: error.code, data: error.data });
      const { id, entry } = call;
      const reference = log.failure("call.failed", error, { name: entry.name, id });
      const message = `${entry.name} failed. The server's log has the cause under the reference ${reference}.\n${note}`;
      throw new ToolError(message, { code: "failed" });
    }
  };
}

function noteOn(failure: string, confinement: Confinement | undefined): string | undefined {
  if (!confinement) return undefined;
  const notes = [
    REFUSED_PATH.test(failure) && aboutFiles(confinement),
    REFUSED_CONNECTION.test(failure) &&
      !confinement.policy.network &&
      'It has no network, not even loopback. The hint "open-world" grants that, and --sandbox-network overrules the hint.',
  ].filter(Boolean);
  return notes.length > 0 ? `It was confined by the sandbox, which may be the cause. ${notes.join(" ")}` : undefined;
}

function aboutFiles({ root, policy, grants }: Confinement): string {
  const listed = (verb: string, files: readonly string[]): string[] =>
    files.map((file) => `${verb} ${file}${fs.existsSync(file) ? "" : " once that exists"}`);
  const inRoot = policy.writesWorkspace
    ? `write in ${root} (but not git's hooks and config, hosts' configs or the server's code)`
    : `only read ${root}, as the tool is read-only`;
  const allowed = [
    root === undefined ? "use no workspace, as none is set or it holds the home folder (see --workspace)" : inRoot,
    ...listed("read", grants.read),
    ...listed("write", grants.write),
  ];
  return `It may ${allowed.join("; ")}. Other files and Unix sockets need "sandbox.read" or "sandbox.write" in the spec, or the server's --sandbox-read or --sandbox-write.`;
}
