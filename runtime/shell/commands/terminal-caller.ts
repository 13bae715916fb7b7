import url from "node:url";
import type { Principal } from "../../contract/principal.js";
import type { Caller, Capability, LogLevel, Question } from "../../core/caller.js";
import { Cancellation } from "../../core/cancellation.js";
import type { Core } from "../../core/core.js";
import { Interruption, ToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import type { SessionState } from "../../core/session.js";
import { realFolder } from "../../sandbox/roots.js";
import { typeName } from "../../contract/schema/in-words.js";
import { fits } from "../../contract/schema/match.js";
import { Slot } from "../../contract/schema/shape.js";
import { isSwitch, listShape, readValues } from "./arguments.js";
import { type Field, fieldsOf } from "./commands.js";
import type { Terminal } from "./terminal.js";

/** The person at the command line, as the far side of one call. */
export class TerminalCaller implements Caller {
  readonly cancellation = new Cancellation();
  readonly folder = ".";
  /** Questions that are awaited together are put one after the other. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly core: Pick<Core, "catalog" | "log">,
    private readonly terminal: Terminal,
    readonly session: SessionState,
    private readonly saysYes: boolean,
  ) {}

  get principal(): Principal {
    return this.core.catalog.localPrincipal;
  }

  supports(capability: Capability): boolean {
    return capability !== "sampling";
  }

  progress(done: number, total: number | undefined, message: string | undefined): void {
    this.terminal.progress(done, total, message);
  }

  log(level: LogLevel, message: string): boolean {
    if (level !== "debug" || this.core.log.isDebugging) this.terminal.tell(`[${level}] ${message}`);
    return true;
  }

  interrupt(): void {
    this.cancellation.cancel(new Interruption("Cancelled."));
  }

  async ask(question: Question): Promise<unknown> {
    if (question.capability === "roots") return { roots: [{ uri: url.pathToFileURL(realFolder(this.folder)).href }] };
    if (question.capability === "sampling")
      throw new ToolError("This tool needs a model, and the command line has none.", { code: "cannot-ask" });
    const answer = this.#turn.then(() => this.#elicit(question));
    this.#turn = answer.catch(() => {});
    return answer;
  }

  async #elicit({ params, isConfirmation }: Question): Promise<JsonObject> {
    const message = params.message as string;
    const fields = fieldsOf(Slot.of(params.requestedSchema as JsonObject));
    if (this.saysYes && (isConfirmation || (!this.terminal.canAsk && !fields.some((field) => field.isRequired))))
      return { action: "accept" };
    if (!this.terminal.canAsk) {
      const remedy = isConfirmation ? "Pass --yes to go ahead." : "Run it in a terminal.";
      throw new ToolError(`${message}\nThere is no terminal to ask on. ${remedy}`, { code: "cannot-ask" });
    }
    this.terminal.tell(message);
    if (isConfirmation)
      return { action: /^y(es)?$/i.test(await this.#line("Go ahead? [y/N] ")) ? "accept" : "decline" };
    const answers: [string, unknown][] = [];
    for (const field of fields) answers.push([field.name, await this.#askField(field)]);
    return { action: "accept", content: Object.fromEntries(answers) };
  }

  async #askField(field: Field): Promise<unknown> {
    const { name, slot, isRequired } = field;
    const list = listShape(slot);
    const kind = isSwitch(field) ? "y/n" : list ? `${typeName(list.element(0))}, with commas` : typeName(slot);
    const description = slot.shapes[0]?.keyword("description");
    if (typeof description === "string") this.terminal.tell(description);
    for (;;) {
      const text = await this.#line(
        `${name} (${kind})${slot.default === undefined ? "" : ` [${JSON.stringify(slot.default)}]`}: `,
      );
      if (text === "" && !isRequired) return undefined;
      const asSwitch = /^y(es)?$/i.test(text) ? "true" : /^no?$/i.test(text) ? "false" : text;
      const value = readValues(field, list ? text.split(/\s*,\s*/) : [isSwitch(field) ? asSwitch : text]);
      if (text !== "" && slot.shapes.some((shape) => fits(shape, value))) return value;
      this.terminal.tell(text === "" ? "This needs an answer." : "That is not a valid answer.");
    }
  }

  async #line(prompt: string): Promise<string> {
    const { signal } = this.cancellation;
    signal.throwIfAborted();
    const line = await this.terminal.readLine(prompt, { signal });
    if ("text" in line) return line.text.trim();
    this.interrupt();
    throw this.cancellation.reason;
  }
}
