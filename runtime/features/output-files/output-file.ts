import type { Stats } from "node:fs";
import { ToolError } from "../../contract/errors.js";
import { Workspace } from "../../sandbox/workspace.js";
import type { Call } from "../../core/call.js";
import { type Content, type ToolResult, text } from "../../contract/content.js";

const MAX_REMEMBERED_FILES = 10_000;

/** Sends a result to a workspace file in place of the client. */
export class OutputFile {
  private constructor(
    private readonly call: Call,
    private readonly workspace: Workspace,
    private readonly file: string,
  ) {}

  /** Checks the path before the tool runs, so that no work is done for a result that could not be kept. */
  static async claim(call: Call, path: string): Promise<OutputFile> {
    const workspace = new Workspace(call);
    const claimed = new OutputFile(call, workspace, await workspace.resolveForWrite(path));
    await claimed.#refuseForeignFile();
    return claimed;
  }

  async save(result: ToolResult, handle: string | undefined): Promise<ToolResult> {
    const { body, captions } = this.#bodyOf(result.content);
    await this.workspace.update(this.file, async () => {
      await this.#refuseForeignFile();
      return body;
    });
    const { outputFiles } = this.call.engine;
    outputFiles.delete(this.file);
    outputFiles.set(this.file, fingerprint(await this.workspace.stat(this.file)));
    if (outputFiles.size > MAX_REMEMBERED_FILES) outputFiles.delete(outputFiles.keys().next().value!);
    const data = { outputFile: { path: await this.workspace.relative(this.file), size: body.length }, session: handle };
    return { content: [text(JSON.stringify(data)), ...captions], structuredContent: data };
  }

  /** Text is saved as text, and a lone picture or sound as its bytes. Any other mixture is saved as JSON. */
  #bodyOf(content: readonly Content[]): { body: Buffer; captions: Content[] } {
    const { secrets } = this.call.engine;
    const texts = content.filter((block) => block.type === "text");
    const [attachment, ...more] = content.filter((block) => block.type !== "text");
    if (!attachment)
      return { body: Buffer.from(secrets.mask(texts.map((block) => block.text).join("\n"))), captions: [] };
    if (more.length > 0 || attachment.type === "resource_link") {
      return { body: Buffer.from(secrets.stringify(content)), captions: [] };
    }
    const held = attachment.type === "resource" ? attachment.resource : { blob: attachment.data };
    return {
      body: "blob" in held ? Buffer.from(held.blob, "base64") : Buffer.from(secrets.mask(held.text)),
      captions: texts,
    };
  }

  async #refuseForeignFile(): Promise<void> {
    const stats = await this.workspace.stat(this.file);
    if (!stats || this.call.engine.outputFiles.get(this.file) === fingerprint(stats)) return;
    const shown = await this.workspace.relative(this.file);
    throw new ToolError(`"${shown}" exists and is not an untouched result of this server. Pick another outputFile.`, {
      code: "file-exists",
    });
  }
}

function fingerprint(stats: Stats | undefined): string {
  return `${stats?.ino}:${stats?.size}:${stats?.mtimeMs}`;
}
