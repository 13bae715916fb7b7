import type { Stats } from "node:fs";
import { type Content, plainText } from "../../contract/content.js";
import { isToolError, ToolError } from "../../contract/errors.js";
import type { Secrets } from "../../core/secrets.js";
import { takeArgument } from "../../core/pipeline/input.js";
import type { Stage } from "../../core/pipeline/stage.js";
import type { CallWorkspaces } from "../../sandbox/call-workspaces.js";
import type { Workspace } from "../../sandbox/workspace.js";

const MAX_REMEMBERED_FILES = 10_000;

export class OutputFiles {
  /** The files that were written and may be replaced, each with its caller, and its size and time as they were left. */
  readonly #written = new Map<string, string>();

  constructor(
    private readonly workspaces: CallWorkspaces,
    private readonly secrets: Secrets,
  ) {}

  readonly take = takeArgument("outputFile");

  readonly save: Stage = async (call, next) => {
    const path = call.runtimeArguments?.outputFile;
    if (path === undefined) return next(call);
    // The path is checked first, so that no work is done for a result that could not be kept.
    const workspace = this.workspaces.writable(call);
    const owner = call.caller.principal.id;
    const file = await workspace.resolveForWrite(path);
    await this.#refuseForeignFile(workspace, file, owner);
    const result = await next(call);
    if (result.isError) return result;
    const { body, captions } = bodyOf(this.secrets.redact(result.content));
    const writing = workspace.update(file, async () => {
      await this.#refuseForeignFile(workspace, file, owner);
      return body;
    });
    const failure = await writing.catch((error: unknown) => {
      if (!isToolError(error) || !call.mayWrite || call.caller.cancellation.reason) throw error;
      return error;
    });
    // The tool has done its work, so a failure must not look as if it had not.
    if (failure)
      return {
        ...result,
        content: [...result.content, plainText(`The result is here, since it could not be saved: ${failure.message}`)],
      };
    this.#written.delete(file);
    this.#written.set(file, fingerprint(await workspace.stat(file), owner));
    if (this.#written.size > MAX_REMEMBERED_FILES) this.#written.delete(this.#written.keys().next().value!);
    const data = { outputFile: { path: await workspace.relative(file), size: body.length } };
    return { content: [plainText(JSON.stringify(data)), ...captions], structuredContent: data };
  };

  async #refuseForeignFile(workspace: Workspace, file: string, owner: string): Promise<void> {
    const stats = await workspace.stat(file);
    if (!stats || this.#written.get(file) === fingerprint(stats, owner)) return;
    const shown = await workspace.relative(file);
    throw new ToolError(`"${shown}" exists and is not an untouched result of yours. Pick another outputFile.`, {
      code: "file-exists",
    });
  }
}

/** Text is saved as text, and a lone picture or sound as its bytes. Any other mixture is saved as JSON. */
function bodyOf(content: readonly Content[]): { body: Buffer; captions: Content[] } {
  const texts = content.filter((block) => block.type === "text");
  const [attachment, ...more] = content.filter((block) => block.type !== "text");
  if (!attachment) return { body: Buffer.from(texts.map((block) => block.text).join("\n")), captions: [] };
  if (more.length > 0 || attachment.type === "resource_link")
    return { body: Buffer.from(JSON.stringify(content)), captions: [] };
  const held = attachment.type === "resource" ? attachment.resource : { blob: attachment.data };
  return { body: "blob" in held ? Buffer.from(held.blob, "base64") : Buffer.from(held.text), captions: texts };
}

function fingerprint(stats: Stats | undefined, owner: string): string {
  return `${stats?.ino}:${stats?.size}:${stats?.mtimeMs}:${owner}`;
}
