// `{field}`, `{config.name}` and `{principal.id}` in a spec's text. Any other braces are plain text.
import {
  didYouMean,
  isFromCaller,
  isObject,
  nearest,
  type Placeholder,
  type TextTemplate,
  type ValueTemplate,
} from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import type { Scope } from "./scope.js";

/** A claim may be named by a URL. */
export const PLACEHOLDER_NAME = /(?:principal\.(?:id|claims\.[^\s{}]+)|(?:config\.)?[A-Za-z_][\w-]*)/.source;
const DOTTED_NAME = /(?<!\{)\{[A-Za-z_]\w*\.[^\s{}]+\}/g;
/** A name in double braces, such as a Go template's `{{end}}`, is none. */
const PLACEHOLDER = new RegExp(`(?!(?<=\\{)\\{${PLACEHOLDER_NAME}\\}\\})\\{(${PLACEHOLDER_NAME})\\}`);

export class PlaceholderReader {
  /** The arguments that have been named. */
  readonly usedFields = new Set<string>();

  /** With no `fields`, only settings and the caller are placeholders. */
  constructor(
    private readonly scope: Scope,
    private readonly fields?: readonly string[],
  ) {}

  /** Reads a string, `{ literal: "..." }`, or `{ join: [...] }` of those. */
  text(written: Located): TextTemplate {
    const { value } = written;
    if (isJoin(value)) return (written.at("join").items() as Located[]).flatMap((part) => this.text(part));
    if (isLiteral(value)) return [typeof value.literal === "string" ? value.literal : written.at("literal").spelling];
    if (typeof value === "string") {
      this.warnOfNearMisses(value, written);
      const parts = value.split(PLACEHOLDER).map((piece, index) => (index % 2 ? this.named(piece, written) : piece));
      return parts.filter((part) => part !== "");
    }
    if (typeof value !== "object" || value === null) return [written.spelling];
    if (!written.isBroken)
      this.scope.build.diagnostics.error(written, "bad-value", 'This must be text, or { literal: "..." }.');
    return [];
  }

  /** What stands between a placeholder's braces. */
  named(name: string, at: Located): Placeholder | string {
    const { build, settings } = this.scope;
    const setting = /^config\.(.*)/.exec(name)?.[1];
    if (setting !== undefined) {
      if (!settings.has(setting))
        build.unknownName(
          at,
          "unknown-setting",
          `"${setting}" is not a setting.${didYouMean(setting, settings.keys())}`,
        );
      return { setting };
    }
    if (/^principal\.(id$|claims\..)/.test(name)) return { principal: name.slice("principal.".length) };
    if (!this.fields) return `{${name}}`;
    if (!this.fields.includes(name)) {
      const asSetting = settings.has(name) && ` Did you mean "config.${name}"?`;
      const advice = asSetting || didYouMean(name, this.fields) || ' For plain text, write { literal: "..." }.';
      build.diagnostics.error(at, "bad-placeholder", `"${name}" is not an argument of this tool.${advice}`);
    }
    this.usedFields.add(name);
    return { field: name };
  }

  value(written: Located): ValueTemplate {
    const { value } = written;
    if (typeof value === "string") {
      const text = this.text(written);
      return text.every((part) => typeof part === "string") ? { value } : { text };
    }
    if (Array.isArray(value)) return { items: written.items().map((item) => this.value(item)) };
    if (!isObject(value)) return { value };
    return isLiteral(value) ? { value: value.literal } : this.members(written);
  }

  members(written: Located): ValueTemplate {
    return { members: written.entries().map(([name, member]) => [name, this.value(member)]) };
  }

  /** Braces that are almost a placeholder are sent as they stand, which is seldom what was meant. */
  warnOfNearMisses(text: string, at: Located): void {
    for (const [whole] of text.matchAll(DOTTED_NAME)) {
      // A handler has these under `ctx`, and a token has its claims at the top.
      const [first = "", ...others] = whole
        .slice(1, -1)
        .replace(/^ctx\./, "")
        .replace(/^(?=claims\.)/, "principal.")
        .split(".");
      const rest = others.join(".");
      const root = PLACEHOLDER.test(whole) ? undefined : nearest(first, ["config", "principal"]);
      if (root === undefined) continue;
      const claim = rest.replace(/^claims?(\.|$)/, "") || "NAME";
      const member =
        root === "config"
          ? (nearest(rest, this.scope.settings.keys()) ?? rest)
          : /^(id|sub)$/.test(rest)
            ? "id"
            : `claims.${claim}`;
      const advice =
        root === "principal" && rest === "token"
          ? `A caller's token is never passed on. To act as the caller, use "auth" with one of the "credentials".`
          : `Did you mean "{${root}.${member}}"?`;
      this.scope.build.diagnostics.warn(
        at,
        "bad-placeholder",
        `"${whole}" is no placeholder, and is sent as text. ${advice}`,
      );
    }
  }

  /** The caller could otherwise choose where a request, and the secrets in it, go. */
  refuseCallerInHost(url: TextTemplate, at: Located): void {
    const shape = url.map((part) => (typeof part === "string" ? part : isFromCaller(part) ? "\0" : "_")).join("");
    if (/^(https?:\/\/)?[^/?]*\0/i.test(shape))
      this.scope.build.diagnostics.error(
        at,
        "bad-uri",
        'The caller could change the host. Its id or claim may stand only after a "/" that follows the host.',
      );
  }

  /** Other users can read a command line. */
  refuseSecrets(text: TextTemplate, at: Located): void {
    for (const part of text) {
      if (typeof part === "string" || !("setting" in part) || !this.scope.settings.get(part.setting)?.secret) continue;
      const message = `"${part.setting}" is a secret, and other users can read a command line. Pass it in "env".`;
      this.scope.build.diagnostics.error(at, "bad-setting", message);
    }
  }
}

export function isLiteral(value: unknown): value is { literal: unknown } {
  return isObject(value) && Object.keys(value).join() === "literal";
}

export function isJoin(value: unknown): boolean {
  return isObject(value) && Object.keys(value).join() === "join";
}

export function fieldsIn(text: TextTemplate): string[] {
  return text.flatMap((part) => (typeof part === "object" && "field" in part ? part.field : []));
}

/** The argument, if the text is one placeholder for it and nothing else. */
export function loneField(text: TextTemplate): string | undefined {
  return text.length === 1 ? fieldsIn(text)[0] : undefined;
}

export function namesCaller(text: TextTemplate): boolean {
  return text.some((part) => typeof part === "object" && "principal" in part);
}
