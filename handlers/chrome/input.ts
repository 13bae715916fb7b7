// The tools that act as a person would.
import { ToolError } from "toolwright/runtime";
import type {
  ChromeClickHandler,
  ChromeDialogHandler,
  ChromeFillHandler,
  ChromePressHandler,
} from "../../generated/types.js";
import { actionOptions, follow } from "../devtools/actions.js";
import { report } from "../devtools/aftermath.js";
import { clickTool, fillTool, pressTool } from "../devtools/input.js";
import { describeDialog } from "../devtools/tab.js";
import { AttachedChrome, readyTab } from "./attached.js";
import { withAttachments } from "./attachments.js";

export const clickElement: ChromeClickHandler = async (input, ctx) => {
  const tab = await readyTab(ctx, input.targetId);
  const { done, data } = await clickTool(tab, input, ctx);
  return report(tab, done, data);
};

export const fillField: ChromeFillHandler = async ({ attachFiles = [], ...input }, ctx) => {
  const files = attachFiles.length;
  const text = files > 0 ? await withAttachments(input.text ?? "", attachFiles, ctx.workspace) : input.text;
  const tab = await readyTab(ctx, input.targetId);
  const { done, data } = await fillTool(tab, { ...input, text }, ctx);
  return report(tab, done + (files > 0 ? `\nattached files: ${files}` : ""), { ...data, files });
};

export const pressKey: ChromePressHandler = async (input, ctx) => {
  const tab = await readyTab(ctx, input.targetId);
  const { done, data } = await pressTool(tab, input, ctx);
  return report(tab, done, data);
};

export const answerDialog: ChromeDialogHandler = async ({ targetId, accept, promptText, ...expected }, ctx) => {
  const options = await actionOptions(expected, ctx);
  const tab = await AttachedChrome.of(ctx).tab(targetId);
  if (!tab.dialog) await tab.ready();
  const { dialog } = tab;
  if (!dialog) throw new ToolError("This tab has no dialog open.", { code: "no-dialog" });
  const aftermath = await follow(tab, options, () => tab.answerDialog(accept, promptText || dialog.defaultPrompt));
  const done = `${accept ? "accepted" : "dismissed"} the ${describeDialog(dialog)}`;
  return report(tab, done, { type: dialog.type, message: dialog.message, accepted: accept, ...aftermath });
};
