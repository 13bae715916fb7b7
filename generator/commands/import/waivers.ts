// An import keeps another server's interface as it is, so the lint rules that it breaks are switched off in the open.
import { counted, type JsonObject } from "toolwright/internal/compiler";
import { allFindings } from "../../lint/index.js";
import { trialCompile } from "./write-spec.js";

type Switches = Record<string, "off">;

export interface Waivers {
  byTool: Map<string, Switches>;
  ofServer?: Switches;
  notes: string[];
}

/** A rule about the whole server can be switched off only if the spec may have `server.lint`. */
export function waiversFor(spec: JsonObject, hasServerLint: boolean): Waivers {
  const waivers: Waivers = { byTool: new Map(), notes: [] };
  const { model, diagnostics } = trialCompile(spec);
  if (diagnostics.hasErrors) return waivers;
  for (const [rule, found] of allFindings(model)) {
    const findings = found.filter(({ isError, tool }) => !isError && (tool || hasServerLint));
    for (const { tool } of findings) {
      if (tool) waivers.byTool.set(tool.name, { ...waivers.byTool.get(tool.name), [rule]: "off" });
      else waivers.ofServer = { ...waivers.ofServer, [rule]: "off" };
    }
    if (findings.length === 0) continue;
    const where = findings[0]!.tool ? counted(findings.length, "tool") : "the server";
    waivers.notes.push(`The lint rule ${rule} is off for ${where}. Remove that from "lint" to see what to mend.`);
  }
  return waivers;
}
