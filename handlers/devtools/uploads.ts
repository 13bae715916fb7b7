// Gives files to a page, without the system's file chooser.
import { type ReadOnlyWorkspace, ToolError } from "toolwright/runtime";
import fieldsInPage from "../../generated/standalone/fields.mjs";
import type { Channel } from "./connection.js";
import { Frame, type Handle } from "./frame.js";
import type { Tab } from "./tab.js";
import { type Patience, poll } from "./waiting.js";

/** The browser would take a missing file for an empty one. */
export async function checkedFiles(files: string[], workspace: ReadOnlyWorkspace): Promise<string[]> {
  for (const file of files) {
    if ((await workspace.stat(file))?.isFile()) continue;
    throw new ToolError(`There is no file "${await workspace.relative(file)}" to upload.`, { code: "not-a-file" });
  }
  return Promise.all(files.map((file) => workspace.resolve(file)));
}

/** Null once a file input has the files, and else why it does not take them. */
export async function setFiles(input: Handle, files: string[]): Promise<string | null> {
  const refusal = await input.run(fieldsInPage.refusalOfFiles, files.length);
  if (refusal) return refusal;
  await input.frame.send("DOM.setFileInputFiles", { objectId: input.objectId, files }).catch((error: ToolError) => {
    // The page has the files, and has opened a dialog about them.
    if (error.code !== "dialog-open") throw error;
  });
  return null;
}

/** Stands in for the chooser during one action only, so that the tab's user keeps theirs. */
export class FileChooser implements Disposable {
  #opened: { frame: Frame; backendNodeId?: number } | undefined;
  #isAnswered = false;
  readonly #stops: (() => void)[];

  static async intercept(tab: Tab): Promise<FileChooser> {
    const chooser = new FileChooser(tab, tab.channels);
    const params = { enabled: true };
    // A frame may be gone, and a tab that is held says so at the next command.
    await Promise.allSettled(
      chooser.channels.map((channel) => new Frame(tab, channel, "").send("Page.setInterceptFileChooserDialog", params)),
    );
    return chooser;
  }

  private constructor(
    private readonly tab: Tab,
    private readonly channels: Channel[],
  ) {
    this.#stops = channels.map((channel) =>
      channel.on<{ frameId: string; backendNodeId?: number }>(
        "Page.fileChooserOpened",
        ({ frameId, backendNodeId }) => {
          this.#opened = { frame: new Frame(tab, channel, frameId), backendNodeId };
        },
      ),
    );
  }

  get isUnanswered(): boolean {
    return this.#opened !== undefined && !this.#isAnswered;
  }

  /** Waits for the page to ask. Null once it has the files, and else why it has not. */
  async answer(files: string[], patience: Patience): Promise<string | null> {
    const opened = await poll(patience, async () => {
      this.tab.throwIfBlocked();
      return this.#opened;
    });
    if (!opened) return `It was clicked, but no file chooser opened within ${patience.timeoutMs} ms.`;
    this.#isAnswered = true;
    using input = opened.backendNodeId ? await opened.frame.node(opened.backendNodeId) : undefined;
    return input ? await setFiles(input, files) : "The page's chooser belongs to no file input.";
  }

  [Symbol.dispose](): void {
    for (const stop of this.#stops) stop();
    for (const channel of this.channels) channel.post("Page.setInterceptFileChooserDialog", { enabled: false });
  }
}
