import { ToolError } from "../../contract/errors.js";
import { isObject, type JsonObject } from "../../contract/json.js";
import { type Question, UNNAMED_QUESTION } from "../caller.js";
import { type Content, text, toContent } from "../../contract/content.js";
import type { Deadline } from "./deadline.js";
import { type FormFields, formSchema, readFormAnswer } from "./forms.js";
import type { Outlet } from "./masking.js";

const DEFAULT_MAX_TOKENS = 1024;

export interface QuestionOptions {
  /** Names the question in a round trip. The default follows the order of the calls. */
  key?: string;
}

/** The parameters of `sampling/createMessage`. A message's content may be plain text. */
export interface SampleRequest {
  messages: readonly { role: "user" | "assistant"; content: Content | string }[];
  systemPrompt?: string;
  maxTokens?: number;
  temperature?: number;
  stopSequences?: readonly string[];
  modelPreferences?: Record<string, unknown>;
  metadata?: Record<string, unknown>;
}

export interface Sample {
  /** The text blocks of `content`, joined. */
  text: string;
  content: Content[];
  model: string;
  stopReason: string | undefined;
}

export interface ClientRoot {
  uri: string;
  name?: string;
}

/** The questions of one call. */
export class Questions {
  readonly #keys = new Set<string>();
  readonly #unconfirmed = new Map<string, unknown>();
  #roots: Promise<ClientRoot[]> | undefined;

  constructor(
    private readonly caller: Outlet,
    private readonly deadline: () => Deadline | undefined,
  ) {}

  async ask(message: string, fields: FormFields, options?: QuestionOptions): Promise<JsonObject> {
    const schema = formSchema(fields);
    return readFormAnswer(schema, await this.#elicit(this.#claim(options?.key), message, schema, false));
  }

  /** The form has no field, so the host's own buttons are the whole answer. */
  async confirm(message: string, key?: string): Promise<true> {
    this.#unconfirmed.set(
      message,
      new TypeError(`The handler returned without awaiting ctx.confirm(${JSON.stringify(message)}).`),
    );
    try {
      await this.#elicit(this.#claim(key), message, { type: "object", properties: {} }, true);
    } catch (error) {
      this.#unconfirmed.set(message, error);
      throw error;
    }
    this.#unconfirmed.delete(message);
    return true;
  }

  /** A call that wanted consent and did not get it is never reported as a success. */
  throwIfUnconfirmed(): void {
    for (const failure of this.#unconfirmed.values()) throw failure;
  }

  async sample(request: SampleRequest | string, options?: QuestionOptions): Promise<Sample> {
    const given = typeof request === "string" ? { messages: [{ role: "user", content: text(request) }] } : request;
    const messages = given.messages.map(({ role, content }) => ({ role, content: toContent(content) }));
    const answer = await this.put({
      key: this.#claim(options?.key),
      capability: "sampling",
      method: "sampling/createMessage",
      params: { maxTokens: DEFAULT_MAX_TOKENS, ...given, messages },
    });
    const content = [answer.content].flat();
    if (!content.every(isObject)) throw malformed("sampling");
    return {
      text: content.map((block) => (typeof block.text === "string" ? block.text : "")).join(""),
      content: content as unknown as Content[],
      model: typeof answer.model === "string" ? answer.model : "",
      stopReason: typeof answer.stopReason === "string" ? answer.stopReason : undefined,
    };
  }

  roots(): Promise<ClientRoot[]> {
    const question: Question = { key: "toolwright.roots", capability: "roots", method: "roots/list", params: {} };
    this.#roots ??= this.put(question).then(({ roots }) => {
      if (!Array.isArray(roots)) throw malformed("roots");
      return roots.filter((root): root is ClientRoot => isObject(root) && typeof root.uri === "string");
    });
    return this.#roots;
  }

  async #elicit(
    key: string,
    message: string,
    requestedSchema: JsonObject,
    isConfirmation: boolean,
  ): Promise<JsonObject> {
    const params = { message, requestedSchema };
    const answer = await this.put({
      key,
      capability: "elicitation",
      method: "elicitation/create",
      params,
      isConfirmation,
    });
    if (answer.action === "accept") return isObject(answer.content) ? answer.content : {};
    if (answer.action !== "decline" && answer.action !== "cancel") throw malformed("elicitation");
    const refusal = new ToolError(`The person ${answer.action === "decline" ? "declined" : "dismissed"}: ${message}`, {
      code: "declined",
    });
    // The call ends here even if the handler catches the error.
    this.caller.cancellation.cancel(refusal);
    throw refusal;
  }

  /** Any question, with the client's answer as it came. */
  async put(question: Question): Promise<JsonObject> {
    const { cancellation } = this.caller;
    if (cancellation.reason) throw cancellation.reason;
    // Hosts show a sampling request to the person too.
    const deadline = question.capability === "roots" ? undefined : this.deadline();
    deadline?.pause();
    try {
      const answer = await cancellation.race(this.caller.ask(question));
      if (!isObject(answer)) throw malformed(question.capability);
      return answer;
    } finally {
      deadline?.resume();
    }
  }

  #claim(key = `${UNNAMED_QUESTION}${this.#keys.size + 1}`): string {
    if (this.#keys.has(key)) throw new Error(`Two questions of one call have the key "${key}".`);
    this.#keys.add(key);
    return key;
  }
}

function malformed(capability: string): ToolError {
  return new ToolError(`The client's answer to a request for ${capability} is malformed.`, { code: "bad-answer" });
}
