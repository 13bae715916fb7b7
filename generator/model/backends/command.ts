// A tool's `command`.
import fs from "node:fs";
import path from "node:path";
import {
  type CommandElement,
  type CommandPlan,
  didYouMean,
  isFromCaller,
  isObject,
  PATH_KEYWORD,
  type PlatformPlans,
  Slot,
  type TextTemplate,
  toPosix,
} from "toolwright/internal/compiler";
import type { CommandSpec } from "../../spec/format.js";
import type { Located, Mapping } from "../../spec/located.js";
import { shownPath } from "../../spec/source-file.js";
import { fieldNamesOf, fieldOf, fieldsMarked } from "../contracts.js";
import { behaviorOf } from "./command-behavior.js";
import { readMatch } from "./command-match.js";
import type { BackendReader, Signature } from "./backend.js";
import { fieldsIn, isJoin, isLiteral, namesCaller, PlaceholderReader } from "../placeholders.js";
import type { Scope } from "../scope.js";
import { ALLOW_DASH_KEYWORD } from "../shorthand.js";

export const command: BackendReader = {
  read(scope, node, tool) {
    const written: Located = node.at("command");
    const reader = new CommandReader(scope, tool, written.resolve("."));
    const plans = written.at("platforms").value === undefined ? reader.plan(written) : reader.platformPlans(written);
    const allowDash = fieldsMarked(tool.input, ALLOW_DASH_KEYWORD);
    return {
      plan: { plans },
      folder: reader.usesFolder ? reader.folder : undefined,
      usedFields: reader.usedFields,
      catalog: allowDash.length > 0 ? { allowDash } : undefined,
      behavior: behaviorOf(scope, reader.folder, plans),
    };
  },
};

class CommandReader {
  usesFolder = false;
  readonly #placeholders: PlaceholderReader;

  constructor(
    private readonly scope: Scope,
    private readonly tool: Signature,
    readonly folder: string,
  ) {
    this.#placeholders = new PlaceholderReader(scope, fieldNamesOf(tool.input));
  }

  platformPlans(written: Located): PlatformPlans {
    const { diagnostics } = this.scope.build;
    const cases = written.at("platforms").entries();
    for (const [key, stray] of written.entries().filter(([name]) => name !== "platforms")) {
      const message = `A command with "platforms" has no "${key}". Put it in a system's own command, or under "other".`;
      diagnostics.error(stray.key, "clashing-keys", message);
    }
    for (const inner of cases.map(([, each]) => each.at("platforms")).filter(({ value }) => value !== undefined))
      diagnostics.error(inner.key, "clashing-keys", 'The command of one system has no "platforms".');
    return { platforms: Object.fromEntries(cases.map(([system, each]) => [system, this.plan(each)])) };
  }

  get usedFields(): string[] {
    return [...this.#placeholders.usedFields];
  }

  plan(written: Located): CommandPlan {
    const { input, output, hints } = this.tool;
    const spec = written as Located<Mapping<CommandSpec>>;
    const list = (Array.isArray(written.value) ? written : written.at("run")).items() as Located[];
    const run = list.map((element) => this.#element(element));
    if (list[0]) this.#checkProgram(run[0]!, list[0]);
    const [stdin, env, cwd, parse] = [spec.get("stdin"), spec.get("env"), spec.get("cwd"), spec.value.parse];
    const given = parse === "lines" ? [] : "";
    const match = spec.get("match");
    if (match && parse)
      this.scope.build.diagnostics.error(match.key, "clashing-keys", 'A command with "parse" has no "match".');
    if (output && !match && parse !== "json" && !Slot.of(output.checked).admits(given)) {
      const message = `The program's output is ${parse === "lines" ? "a list of lines" : "text"}, which this tool's "output" does not allow. Did you mean "parse: json"?`;
      this.scope.build.diagnostics.error(spec.get("parse") ?? written.key, "bad-type", message);
    }
    const allowDash = fieldsMarked(input, ALLOW_DASH_KEYWORD);
    return {
      run,
      allowDash: allowDash.length > 0 ? allowDash : undefined,
      stdin: stdin && this.#placeholders.value(stdin),
      env: env && Object.fromEntries(env.entries().map(([name, text]) => [name, this.#placeholders.text(text)])),
      cwd: cwd && this.#workingFolder(cwd),
      parse,
      match: match && readMatch(this.scope.build, match, output),
      exitCodes: spec.get("exitCodes")?.value,
      maxBytes: spec.value.maxBytes,
      isReadOnly: hints.includes("read-only") || undefined,
      hasOutput: output && true,
    };
  }

  #element(written: Located): CommandElement {
    const { value } = written;
    if (Array.isArray(value)) return { together: this.#together(written) };
    if (isObject(value) && !isLiteral(value) && !isJoin(value)) return this.#choice(written);
    const text = this.#placeholders.text(written);
    this.#placeholders.refuseSecrets(text, written);
    if (text.some((part) => typeof part !== "string")) {
      this.#checkRepeats([{ text }], written);
      return { text };
    }
    // Other relative paths are for the program to read, from the folder that it runs in.
    const isBesideSpec =
      typeof value === "string" && /^\.\.?[\\/][^\0]*$/.test(value) && isFile(written.resolve(value));
    return isBesideSpec ? this.#besideSpec(written, value) : text.map(String).join("");
  }

  #together(written: Located): CommandElement[] {
    if (written.value === undefined) return [];
    const list: Located[] = Array.isArray(written.value) ? written.items() : [written];
    const elements = list.map((element) => this.#element(element));
    if (list.length > 1) this.#checkRepeats(elements, written);
    return elements;
  }

  #choice(written: Located): CommandElement {
    const condition = written.at("if");
    const isChoice = typeof condition.value === "string" && written.at("then").value !== undefined;
    if (!isChoice || written.at("literal").value !== undefined) {
      const message = 'An element is text, a list, { if: FIELD, then: ... } or { literal: "..." }.';
      if (!written.isBroken) this.scope.build.diagnostics.error(written, "bad-value", message);
      return "";
    }
    const when = this.#placeholders.named(String(condition.value).replace(/^\{(.*)\}$/, "$1"), condition);
    const otherwise = this.#together(written.at("else"));
    return {
      when: when as Exclude<typeof when, string>,
      is: this.#comparedValue(when, written.at("is")),
      use: this.#together(written.at("then")),
      otherwise: otherwise.length > 0 ? otherwise : undefined,
    };
  }

  #comparedValue(when: TextTemplate[number], written: Located): string | undefined {
    if (typeof written.value !== "string") return undefined;
    const shapes = fieldsIn([when]).flatMap((name) => fieldOf(this.tool.input, name)?.shapes ?? []);
    const choices = shapes.flatMap(({ values }) => values ?? []).map(String);
    if (shapes.length > 0 && shapes.every(({ values }) => values) && !choices.includes(written.value)) {
      const advice = didYouMean(written.value, choices) || ` It is one of: ${choices.join(", ")}.`;
      this.scope.build.diagnostics.error(written, "bad-value", `The argument is never "${written.value}".${advice}`);
    }
    return written.value;
  }

  #checkRepeats(elements: readonly CommandElement[], at: Located): void {
    const fields = elements.flatMap((each) => (typeof each === "object" && "text" in each ? fieldsIn(each.text) : []));
    const [first, second] = new Set(fields.filter((name) => this.#isList(name)));
    if (second === undefined || at.isBroken) return;
    const message = `"${first}" and "${second}" are both arrays, and this repeats for the items of one. Give each a list of its own.`;
    this.scope.build.diagnostics.error(at, "bad-placeholder", message);
  }

  #isList(name: string): boolean {
    return fieldOf(this.tool.input, name)?.shapes.some((shape) => shape.types?.includes("array")) ?? false;
  }

  #checkProgram(program: CommandElement, at: Located): void {
    if (typeof program === "string" && typeof at.value === "string" && /^\.\.?[\\/]/.test(program)) {
      const missing = shownPath(this.scope.build.projectDir, at.resolve(program));
      const message = `${missing} does not exist. A path is relative to this file. For a program in the workspace, write { literal: "${program}" }.`;
      this.scope.build.diagnostics.error(at, "missing-file", message);
    }
    if (typeof program === "string" || "file" in program || at.isBroken) return;
    const isConfined = (name: string): boolean =>
      !this.#isList(name) &&
      fieldOf(this.tool.input, name)!.shapes.every((shape) => shape.values ?? shape.keyword(PATH_KEYWORD));
    if ("text" in program && namesCaller(program.text))
      return this.scope.build.diagnostics.error(
        at,
        "bad-placeholder",
        "This would let a caller's identity choose any program.",
      );
    const free = "text" in program ? fieldsIn(program.text).find((name) => !isConfined(name)) : undefined;
    if ("text" in program && free === undefined) return;
    const message = free
      ? `"${free}" would let a caller run any program. Give it an "enum".`
      : "The first element is the program, and must be text.";
    this.scope.build.diagnostics.error(at, free ? "bad-placeholder" : "bad-value", message);
  }

  #workingFolder(written: Located): CommandPlan["cwd"] {
    const text = this.#placeholders.text(written);
    const [first] = text;
    if (text.length === 1 && isFromCaller(first!)) return first;
    if (text.some(isFromCaller)) {
      const message = 'An argument or a claim must be the whole of "cwd", so that it can be kept inside the workspace.';
      this.scope.build.diagnostics.error(written, "bad-placeholder", message);
    }
    const isRelative = text.length === 1 && typeof first === "string" && !path.win32.isAbsolute(first);
    return isRelative ? this.#besideSpec(written, first) : { text };
  }

  #besideSpec(written: Located, file: string): { file: string } {
    this.usesFolder = true;
    return { file: toPosix(path.relative(this.folder, written.resolve(file))) };
  }
}

function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}
