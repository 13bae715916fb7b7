import { ANONYMOUS, type Principal } from "../contract/principal.js";
import {
  type GroupEntry,
  HINTS,
  isHidden,
  type PromptEntry,
  type ResourceEntry,
  type ServerDefinition,
  type ToolEntry,
} from "../contract/definition.js";
import { RpcCode, RpcError, UsageError } from "../contract/errors.js";
import { getOwn, preview } from "../contract/json.js";
import { type Environment, splitList } from "../contract/flags.js";
import type { CoreOptions } from "./options.js";
import { mayUse } from "./scopes.js";
import { didYouMean } from "../contract/suggest.js";

/** What this server serves, after groups, `--read-only` and `--deny`. Only a caller's scopes narrow it further. */
export class Catalog {
  readonly groups: ReadonlyMap<string, GroupEntry>;
  readonly tools = new Map<string, ToolEntry>();
  readonly resources: readonly ResourceEntry[];
  readonly prompts: readonly PromptEntry[];
  /** Every scope that something served needs. */
  readonly scopes: readonly string[];
  readonly #definition: ServerDefinition;
  readonly #options: CoreOptions;

  constructor(definition: ServerDefinition, options: CoreOptions, env: Environment) {
    this.#definition = definition;
    this.#options = options;
    const isGiven = (name: string | undefined): boolean =>
      definition.settings.some(
        (setting) =>
          setting.name === name && (options.config?.[name] !== undefined || Boolean(setting.env && env[setting.env])),
      );
    const implied = definition.groups.filter((group) => isGiven(group.enabledBy)).map((group) => group.name);
    this.groups = chooseGroups(definition.groups, options.groups, [
      ...splitList(env.MCP_ENABLE_TOOL_GROUPS),
      ...implied,
    ]);
    const unknownHint = options.deny?.find((hint) => !HINTS.includes(hint));
    if (unknownHint !== undefined) {
      throw new UsageError(`"${unknownHint}" is not a hint. The hints are: ${HINTS.join(", ")}.`);
    }
    for (const tool of definition.tools) if (this.#whyOff(tool) === undefined) this.tools.set(tool.name, tool);
    this.resources = definition.resources.filter((resource) => this.isInServedGroup(resource));
    this.prompts = definition.prompts.filter((prompt) => this.isInServedGroup(prompt));
    const scopes = new Set<string>();
    for (const entries of [this.tools.values(), this.resources, this.prompts])
      for (const entry of entries) if (entry.scopes) for (const scope of entry.scopes) scopes.add(scope);
    this.scopes = [...scopes];
  }

  /** Whoever can start the process has all of its rights anyway. */
  get localPrincipal(): Principal {
    if (this.#options.principal) return this.withImpliedScopes(this.#options.principal);
    return this.scopes.length === 0 ? ANONYMOUS : { ...ANONYMOUS, scopes: this.scopes };
  }

  withImpliedScopes(principal: Principal): Principal {
    const implied = principal.scopes.flatMap(
      (scope) => (getOwn(this.#definition.impliedScopes, scope) ?? []) as string[],
    );
    return implied.length === 0 ? principal : { ...principal, scopes: [...new Set([...principal.scopes, ...implied])] };
  }

  /** A served tool, by its name or an earlier one. */
  findTool(name: string): ToolEntry | undefined {
    return this.tools.get(name) ?? [...this.tools.values()].find((tool) => tool.aliases?.includes(name));
  }

  get instructions(): string | undefined {
    const parts = [this.#definition.instructions, ...Array.from(this.groups.values(), (group) => group.instructions)];
    return parts.flatMap((part) => part?.trim() || []).join("\n\n") || undefined;
  }

  /** A tool that MCP clients may call. To them, a hidden tool is no different from one that does not exist. */
  tool(name: string, principal = ANONYMOUS): ToolEntry {
    const tool = this.findTool(name);
    if (tool !== undefined && !isHidden(tool)) return tool;
    const isKnown = (entry: ToolEntry): boolean => !isHidden(entry) && mayUse(principal, entry);
    const off = this.#definition.tools.find(
      (entry) => (entry.name === name || entry.aliases?.includes(name)) && isKnown(entry),
    );
    if (off) throw new RpcError(RpcCode.invalidParams, `The tool "${name}" is off: ${this.#whyOff(off)}`);
    const names = [...this.tools.values()].filter(isKnown).map((entry) => entry.name);
    throw new RpcError(RpcCode.invalidParams, `Unknown tool ${preview(name)}.${didYouMean(name, names)}`);
  }

  prompt(name: string, principal = ANONYMOUS): PromptEntry {
    const prompt = this.prompts.find((entry) => entry.name === name);
    if (prompt) return prompt;
    const names = this.prompts.filter((entry) => mayUse(principal, entry)).map((entry) => entry.name);
    throw new RpcError(RpcCode.invalidParams, `Unknown prompt ${preview(name)}.${didYouMean(name, names)}`);
  }

  get isReadOnly(): boolean {
    return this.#options.readOnly === true;
  }

  /** Why a tool of the definition is not served. */
  whyOff(name: string): string | undefined {
    return this.#whyOff(this.#definition.tools.find((tool) => tool.name === name)!);
  }

  isStateful(entry: { group?: string }): boolean {
    return entry.group !== undefined && this.groups.get(entry.group)?.stateful === true;
  }

  /** Its calls may use state that no other process has. */
  isTiedToProcess(tool: ToolEntry): boolean {
    return this.isStateful(tool) || tool.keepsState === true;
  }

  /** The tools that give out session handles. */
  get sessionOpeners(): string[] {
    return [...this.tools.values()].filter((tool) => tool.opensSession && !isHidden(tool)).map((tool) => tool.name);
  }

  get requiresSession(): boolean {
    return this.#options.requireSession === true;
  }

  checkSessionsCanOpen(): void {
    const stateful = [...this.tools.values()].find((tool) => this.isStateful(tool));
    if (!stateful || this.sessionOpeners.length > 0) return;
    throw new UsageError(
      `With --require-session, "${stateful.name}" needs a session handle, but no served tool has opensSession.`,
    );
  }

  isInServedGroup({ group }: { group?: string }): boolean {
    return group === undefined || this.groups.has(group);
  }

  #whyOff(tool: ToolEntry): string | undefined {
    if (this.#options.readOnly && !tool.hints.includes("read-only")) return "this server runs with --read-only.";
    const denied = this.#options.deny?.find((hint) => tool.hints.includes(hint));
    if (denied) return `this server runs with --deny ${denied}.`;
    if (this.isInServedGroup(tool)) return undefined;
    return `its group "${tool.group}" is not served. Start the server with MCP_ENABLE_TOOL_GROUPS=${tool.group}.`;
  }
}

function chooseGroups(
  known: readonly GroupEntry[],
  chosen: readonly string[] | undefined,
  extra: readonly string[],
): Map<string, GroupEntry> {
  const names = new Set([...(chosen ?? known.filter((group) => group.enabled).map((group) => group.name)), ...extra]);
  if (names.delete("all")) for (const group of known) names.add(group.name);
  // A set's iterator also visits what is added on the way, which closes `requires` over itself.
  for (const name of names) {
    const group = known.find((entry) => entry.name === name);
    if (!group) {
      const all = known.map((entry) => entry.name);
      const listed = all.length > 0 ? `The groups are: ${all.join(", ")}.` : "This server has no groups.";
      throw new UsageError(`Unknown group "${name}".${didYouMean(name, all)} ${listed}`);
    }
    for (const required of group.requires ?? []) names.add(required);
  }
  return new Map(known.filter((group) => names.has(group.name)).map((group) => [group.name, group]));
}
