// One attached page, and what is known of it between calls.
import { ToolError } from "toolwright/runtime";
import type { Channel, Connection } from "./connection.js";
import type { UsualBehavior } from "./downloads.js";
import { Frame, unresponsive } from "./frame.js";
import { References } from "./references.js";
import { within } from "./waiting.js";

const FIRST_ANSWER_MS = 5000;
const MOST_DIALOGS = 20;

export interface Dialog {
  type: string;
  message: string;
  /** Present if it was answered as the call said in advance. */
  accepted?: boolean;
}

export interface Answer {
  accept: boolean;
  promptText?: string;
}

export interface TabOptions {
  /** The tool that answers a dialog. With none, each is dismissed as it opens. */
  dialogTool?: string;
  /** Without this, a download that no call asked for is refused. */
  downloads?: UsualBehavior;
  /** Gives a tab that this one has opened. */
  findTab?(id: string): Promise<Tab>;
  /** A sentence on how to work in such a tab. */
  tabAdvice?: string;
}

interface FrameInfo {
  id: string;
  parentId?: string;
  url: string;
}

interface FrameTree {
  frame: FrameInfo;
  childFrames?: FrameTree[];
}

export function describeDialog({ type, message }: Dialog): string {
  return `${type} dialog ${JSON.stringify(message)}`;
}

export class Tab {
  readonly main: Frame;
  readonly references = new References();
  /** The address of each frame. */
  readonly urls = new Map<string, string>();
  /** The dialog that is open. */
  dialog: (Dialog & { defaultPrompt?: string }) | undefined;
  /** How the action under way wants its dialogs answered. */
  answer: Answer | undefined;
  /** The newest dialogs that were answered as they opened, and that no result has told of yet. */
  readonly answered: Dialog[] = [];
  /** Whether the page has set out for a document that it has not reached yet. */
  isLeaving = false;
  /** How many documents the page has gone to. */
  documents = 0;
  hasCrashed = false;
  /** The sessions of frames that run in other processes, by frame. */
  readonly #remoteFrames = new Map<string, Channel>();
  readonly #frameListeners: ((channel: Channel) => void)[] = [];
  #starting: Promise<true> | undefined;
  #hasStarted = false;
  #isAwake = false;
  #lastTurn: Promise<unknown> = Promise.resolve();

  static async attach(connection: Connection, id: string, options: TabOptions = {}): Promise<Tab> {
    return new Tab(await connection.attach(id), id, options);
  }

  constructor(
    readonly channel: Channel,
    readonly id: string,
    readonly options: TabOptions,
  ) {
    // A page's main frame has the id of its target.
    this.main = new Frame(this, channel, id);
    this.#watchDialogs();
    this.#watchLeaving();
    channel.on("Inspector.targetCrashed", () => {
      this.hasCrashed = true;
      this.#interrupt();
    });
    this.#watchFrames(channel);
    // A dialog or a crash can cut this short, and `ready` then tries again.
    this.#start().catch(() => {});
  }

  /** The page's session, and those of the frames from other sites that tools have touched. */
  get channels(): Channel[] {
    return [this.channel, ...this.#remoteFrames.values()].filter(({ ended }) => !ended);
  }

  /** Listens on each of `channels`, present and future. */
  onFrames<Params>(event: string, listener: (params: Params) => void): void {
    const listen = (channel: Channel): void => void channel.on(event, listener);
    this.channels.forEach(listen);
    this.#frameListeners.push(listen);
  }

  /** Fails, and says why, if the page cannot take commands. */
  async ready(): Promise<void> {
    this.throwIfBlocked();
    if (this.#hasStarted || (await within(FIRST_ANSWER_MS, this.#start()))) return;
    throw unresponsive("A dialog may have opened before this session attached, or a script is stuck.");
  }

  throwIfBlocked(): void {
    const obstacle = this.#obstacle();
    if (obstacle) throw obstacle;
  }

  /** Makes a background tab draw and take input as if it were in front, while the user's own tab stays there. */
  async wake(): Promise<void> {
    if (!this.#isAwake) await this.main.send("Emulation.setFocusEmulationEnabled", { enabled: true });
    this.#isAwake = true;
  }

  /** A page has one pointer and one focus, so actions that are sent together run one after another. */
  inTurn<T>(action: () => Promise<T>): Promise<T> {
    const turn = this.#lastTurn.then(async () => {
      await this.wake();
      // A tab that nobody watches draws about once a second, and input waits for that. A tiny screencast watches it.
      this.channel.post("Page.startScreencast", { format: "jpeg", maxWidth: 16, maxHeight: 16 });
      return action().finally(() => this.channel.post("Page.stopScreencast"));
    });
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }

  async answerDialog(accept: boolean, promptText: string | undefined): Promise<void> {
    const { dialog } = this;
    await this.channel.send("Page.handleJavaScriptDialog", { accept, promptText }).catch((error: ToolError) => {
      // The page went straight on to its next dialog, or the answer closed it.
      if (error.code !== "dialog-open" && error.code !== "tab-closed") throw error;
    });
    if (this.dialog === dialog) this.dialog = undefined;
  }

  async info(): Promise<{ url: string; title: string }> {
    const { targetInfo } = await this.channel.connection.browser.send<{ targetInfo: { url: string; title: string } }>(
      "Target.getTargetInfo",
      { targetId: this.id },
    );
    return { url: targetInfo.url, title: targetInfo.title };
  }

  /** The session of a frame from another site. Any other frame is no target, and shares its parent's. */
  async remoteChannel(frameId: string): Promise<Channel | undefined> {
    const known = this.#remoteFrames.get(frameId);
    if (known && !known.ended) return known;
    const { connection } = this.channel;
    // A frame can be attached to only after it has been listed.
    const { targetInfos } = await connection.browser.send<{ targetInfos: { targetId: string }[] }>("Target.getTargets");
    if (!targetInfos.some(({ targetId }) => targetId === frameId)) return undefined;
    const channel = await connection.attach(frameId);
    for (const [id, { ended }] of this.#remoteFrames) if (ended) this.#remoteFrames.delete(id);
    this.#remoteFrames.set(frameId, channel);
    this.#watchFrames(channel);
    for (const listen of this.#frameListeners) listen(channel);
    await this.#enable(channel);
    return channel;
  }

  #start(): Promise<true> {
    this.#starting ??= this.#enable(this.channel)
      .then(() => (this.#hasStarted = true as const))
      .finally(() => (this.#starting = undefined));
    return this.#starting;
  }

  #watchFrames(channel: Channel): void {
    const forget = (frameId: string): void => {
      this.urls.delete(frameId);
      this.references.forget((frame) => frame.isWithin(frameId));
    };
    channel.on<{ frameId: string }>("Page.frameAttached", ({ frameId }) => {
      if (!this.urls.has(frameId)) this.urls.set(frameId, "about:blank");
    });
    channel.on<{ frameId: string }>("Page.frameDetached", ({ frameId }) => forget(frameId));
    channel.on<{ frame: FrameInfo }>("Page.frameNavigated", ({ frame }) => {
      if (frame.id === this.id) {
        this.documents++;
        this.urls.clear();
      }
      forget(frame.id);
      this.urls.set(frame.id, frame.url);
    });
  }

  /** `Page` is the one domain that is always on, since nothing else tells of a dialog. */
  async #enable(channel: Channel): Promise<void> {
    const record = ({ frame, childFrames = [] }: FrameTree): void => {
      this.urls.set(frame.id, frame.url);
      childFrames.forEach(record);
    };
    await channel.send("Page.enable");
    record((await channel.send<{ frameTree: FrameTree }>("Page.getFrameTree")).frameTree);
  }

  #watchLeaving(): void {
    type Event = { frameId?: string; frame?: FrameInfo; disposition?: string };
    const note =
      (isLeaving: boolean) =>
      ({ frameId, frame, disposition = "currentTab" }: Event): void => {
        if ((frameId ?? frame?.id) === this.id && disposition === "currentTab") this.isLeaving = isLeaving;
      };
    this.channel.on("Page.frameRequestedNavigation", note(true));
    this.channel.on("Page.frameStartedLoading", note(true));
    for (const event of ["frameNavigated", "navigatedWithinDocument", "frameStoppedLoading"])
      this.channel.on(`Page.${event}`, note(false));
  }

  #watchDialogs(): void {
    this.channel.on<Dialog & { defaultPrompt?: string }>("Page.javascriptDialogOpening", (opened) => {
      const { type, message, defaultPrompt } = opened;
      const { answer } = this;
      if (this.options.dialogTool && !answer) {
        this.dialog = { type, message, defaultPrompt };
        return this.#interrupt();
      }
      // To dismiss the question of whether to leave would undo the navigation that was asked for.
      const accept = answer?.accept ?? type === "beforeunload";
      if (answer || !accept) this.answered.push({ type, message, accepted: answer?.accept });
      if (this.answered.length > MOST_DIALOGS) this.answered.shift();
      if (!accept && type === "beforeunload") this.isLeaving = false;
      this.channel.post("Page.handleJavaScriptDialog", { accept, promptText: answer?.promptText ?? defaultPrompt });
    });
    this.channel.on<{ result: boolean }>("Page.javascriptDialogClosed", ({ result }) => {
      if (!result && this.dialog?.type === "beforeunload") this.isLeaving = false;
      this.dialog = undefined;
    });
  }

  #interrupt(): void {
    for (const channel of this.channels) channel.interrupt(this.#obstacle()!);
  }

  #obstacle(): ToolError | undefined {
    if (this.hasCrashed) return new ToolError("The page crashed. Navigate to load it again.", { code: "tab-crashed" });
    if (!this.dialog) return undefined;
    const message = `The page is held by the ${describeDialog(this.dialog)}. Answer it with ${this.options.dialogTool}.`;
    return new ToolError(message, { code: "dialog-open" });
  }
}
