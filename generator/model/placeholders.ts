// `{field}` and `{config.name}` in a spec's text. Any other braces are plain text.
import { didYouMean, isObject, type TextTemplate, type ValueTemplate } from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import type { Scope } from "./scope.js";

const PLACEHOLDER = /\{((?:config\.)?[A-Za-z_][\w-]*)\}/;

export class PlaceholderReader {
  /** The arguments that have been named. */
  readonly usedFields = new Set<string>();

  /** With no `fields`, only settings are placeholders. */
  constructor(
    private readonly scope: Scope,
    private readonly fields?: readonly string[],
  ) {}

  text(written: Located<string>): TextTemplate {
    const { build, settings } = this.scope;
    const parts = written.value.split(PLACEHOLDER).map((piece, index) => {
      if (index % 2 === 0) return piece;
      const setting = /^config\.(.*)/.exec(piece)?.[1];
      if (setting !== undefined) {
        if (!settings.has(setting))
          build.unknownName(
            written,
            "unknown-setting",
            `"${setting}" is not a setting.${didYouMean(setting, settings.keys())}`,
          );
        return { setting };
      }
      if (!this.fields) return `{${piece}}`;
      if (!this.fields.includes(piece)) {
        const advice = didYouMean(piece, this.fields) || ' For plain text, write { literal: "..." }.';
        build.diagnostics.error(written, "bad-placeholder", `"${piece}" is not an argument of this tool.${advice}`);
      }
      this.usedFields.add(piece);
      return { field: piece };
    });
    return parts.filter((part) => part !== "");
  }

  value(written: Located): ValueTemplate {
    const { value } = written;
    if (typeof value === "string") {
      const text = this.text(written as Located<string>);
      return text.every((part) => typeof part === "string") ? { value } : { text };
    }
    if (Array.isArray(value)) return { items: written.items().map((item) => this.value(item)) };
    if (!isObject(value)) return { value };
    return Object.keys(value).join() === "literal" ? { value: value.literal } : this.members(written);
  }

  members(written: Located): ValueTemplate {
    return { members: written.entries().map(([name, member]) => [name, this.value(member)]) };
  }
}
