// Runs our functions in a document. Their source is fixed, and whatever a caller gave travels as arguments.
import { type PageFunction, ToolError } from "toolwright/runtime";
import { type Channel, isRefusal } from "./connection.js";
import type { PageElement } from "./in-page/dom.js";
import { type Evaluation, type RemoteObject, resultOf } from "./remote-object.js";
import { within } from "./waiting.js";

const ANSWER_MS = 20_000;

/** A function of in-page/ whose first parameter is an element. */
type ElementScript<Args extends unknown[], Result> = PageFunction<(element: PageElement, ...args: Args) => Result>;

/** A script's arguments on our side, where a handle stands for an element. */
type Sent<Args extends unknown[]> = { [Index in keyof Args]: Args[Index] extends PageElement ? Handle : Args[Index] };

/** What a frame needs of its tab. */
interface FrameHost {
  throwIfBlocked(): void;
  remoteChannel(frameId: string): Promise<Channel | undefined>;
}

export function unresponsive(cause: string): ToolError {
  return new ToolError(`The page does not answer. ${cause} Navigate the tab, or close it.`, { code: "unresponsive" });
}

/** Advertisements come and go, and one that went must not cost the reading of its page. */
export function isGoneFrame(error: unknown, parent: Frame): boolean {
  return (isRefusal(error) || (error as { code?: string }).code === "tab-closed") && !parent.channel.ended;
}

export class Frame {
  constructor(
    private readonly tab: FrameHost,
    readonly channel: Channel,
    readonly id: string,
    /** The element that holds this frame. */
    readonly owner?: { frame: Frame; backendNodeId: number },
  ) {}

  isWithin(frameId: string): boolean {
    return this.id === frameId || (this.owner?.frame.isWithin(frameId) ?? false);
  }

  async send<Result = unknown>(method: string, params?: object): Promise<Result> {
    this.tab.throwIfBlocked();
    const answer = await within(ANSWER_MS, this.channel.send<Result>(method, params));
    if (answer === undefined) throw unresponsive("A script is stuck, or a navigation waits for its server.");
    return answer;
  }

  async run<Result>(script: PageFunction<() => Result>): Promise<Awaited<Result>> {
    const target = { executionContextId: await this.#world(), returnByValue: true };
    return (await this.call(script, target)).value as Awaited<Result>;
  }

  async call(script: string, params: object): Promise<RemoteObject> {
    const call = { functionDeclaration: script, awaitPromise: true, ...params };
    return resultOf(await this.send<Evaluation>("Runtime.callFunctionOn", call));
  }

  async document(): Promise<Handle> {
    const params = { expression: "document", contextId: await this.#world() };
    return new Handle(this, resultOf(await this.send<Evaluation>("Runtime.evaluate", params)).objectId!);
  }

  /** Undefined if the node is gone. */
  async node(backendNodeId: number): Promise<Handle | undefined> {
    try {
      const params = { backendNodeId, executionContextId: await this.#world() };
      return new Handle(this, (await this.send<{ object: RemoteObject }>("DOM.resolveNode", params)).object.objectId!);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return undefined;
    }
  }

  /** The frame that an element holds, if it holds one. */
  async child(element: { objectId: string } | { backendNodeId: number }): Promise<Frame | undefined> {
    type Described = { node: { frameId?: string; backendNodeId: number } };
    const { frameId, backendNodeId } = (await this.send<Described>("DOM.describeNode", element)).node;
    if (frameId === undefined || frameId === this.id) return undefined;
    const channel = (await this.tab.remoteChannel(frameId)) ?? this.channel;
    return new Frame(this.tab, channel, frameId, { frame: this, backendNodeId });
  }

  /** An isolated world shares the page's DOM but not its globals, so the page neither sees nor alters our code. */
  async #world(): Promise<number> {
    const params = { frameId: this.id, worldName: "toolwright" };
    return (await this.send<{ executionContextId: number }>("Page.createIsolatedWorld", params)).executionContextId;
  }
}

/** Keeps a node alive in the page until it is disposed of. */
export class Handle implements Disposable {
  constructor(
    readonly frame: Frame,
    readonly objectId: string,
  ) {}

  async run<Args extends unknown[], Result>(
    script: ElementScript<Args, Result>,
    ...args: NoInfer<Sent<Args>>
  ): Promise<Awaited<Result>> {
    return (await this.#call(script, args, true)).value as Awaited<Result>;
  }

  /** For a script that always gives an element. */
  async follow(script: ElementScript<[], PageElement>): Promise<Handle> {
    return new Handle(this.frame, (await this.#call(script, [], false)).objectId!);
  }

  /** For a script that gives an element, or a word for why it has none. */
  async pick<Args extends unknown[], Reason extends string>(
    script: ElementScript<Args, PageElement | Reason>,
    ...args: Args
  ): Promise<Handle | Reason> {
    const { objectId, value } = await this.#call(script, args, false);
    return objectId ? new Handle(this.frame, objectId) : (value as Reason);
  }

  /** For a script that gives a list of texts and elements. */
  async list(script: ElementScript<[], (string | PageElement)[]>): Promise<(string | Handle)[]> {
    using array = new Handle(this.frame, (await this.#call(script, [], false)).objectId!);
    type Listed = { result: { enumerable: boolean; value: RemoteObject }[] };
    const params = { objectId: array.objectId, ownProperties: true };
    const { result } = await this.frame.send<Listed>("Runtime.getProperties", params);
    return result
      .filter(({ enumerable }) => enumerable)
      .map(({ value: { objectId, value } }) => (objectId ? new Handle(this.frame, objectId) : (value as string)));
  }

  [Symbol.dispose](): void {
    this.frame.channel.post("Runtime.releaseObject", { objectId: this.objectId });
  }

  #call(script: string, args: unknown[], returnByValue: boolean): Promise<RemoteObject> {
    const { objectId } = this;
    return this.frame.call(script, {
      objectId,
      returnByValue,
      arguments: [this, ...args].map((value) => (value instanceof Handle ? { objectId: value.objectId } : { value })),
    });
  }
}
