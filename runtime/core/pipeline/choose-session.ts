import { plainText, type ToolResult } from "../../contract/content.js";
import type { ToolEntry } from "../../contract/definition.js";
import { ToolError } from "../../contract/errors.js";
import { getOwn } from "../../contract/json.js";
import { writeJson } from "../../contract/numerals.js";
import type { Catalog } from "../catalog.js";
import type { Core } from "../core.js";
import type { Stage } from "./stage.js";

/** The session that the handle names, else the connection's, else a new one if the tool opens one. */
export function chooseSession({ sessions, catalog }: Pick<Core, "sessions" | "catalog">, tool: ToolEntry): Stage {
  return (call, next) => {
    const handle = call.runtimeArguments?.session;
    const owner = call.caller.principal.id;
    if (handle !== undefined) {
      const named = sessions.find("handle", handle, owner);
      call.join(named ?? refuseSession(catalog, "This session has expired or never existed.")).isNamed = true;
    } else if (call.caller.session) {
      call.join(call.caller.session);
    } else if (tool.opensSession) {
      // A sole client that has been working with no handle would lose that work to a new session.
      const goesOn = sessions.hasOneClient && sessions.defaultFor(owner).isNamed === false;
      const session = call.join(goesOn ? sessions.defaultFor(owner) : sessions.withToken("handle", owner).session);
      // Nobody learns the handle of a session that a failed call opened.
      call.onEnd((result) => {
        if (!goesOn && (!result || result.isError)) void sessions.end(session);
      });
      return next(call).then((result) => (result.isError ? result : withHandle(result, sessions.follow(session))));
    } else if (catalog.requiresSession) {
      refuseSession(catalog, `${tool.name} needs a "session" argument.`);
    } else {
      call.session.isNamed ??= false;
    }
    return next(call);
  };
}

export function refuseSession({ sessionOpeners }: Catalog, problem: string, code = "no-session"): never {
  const openers = sessionOpeners.join(" or ");
  const remedy = openers ? `Call ${openers} without "session" to get a new one.` : 'Leave "session" out.';
  throw new ToolError(`${problem} ${remedy}`, { code });
}

/** Hosts show the model only one of the text and the data, so the handle goes into both. */
function withHandle(result: ToolResult, session: string): ToolResult {
  const { content, structuredContent: data } = result;
  const structuredContent = data && { ...data, session };
  if (data && getOwn(content[0], "text") === writeJson(data))
    return { ...result, content: content.with(0, plainText(writeJson(structuredContent))), structuredContent };
  const notice = plainText(`session: ${session}\nPass this as "session" in later calls.`);
  return { ...result, content: [...content, notice], ...(data && { structuredContent }) };
}
