// The tools that act as a person would.
import { result, ToolError } from "toolwright/runtime";
import type {
  ChromeClickHandler,
  ChromeDialogHandler,
  ChromeFillHandler,
  ChromePressHandler,
} from "../../generated/types.js";
import { describeAction } from "../devtools/actions.js";
import { describeFill, fill } from "../devtools/fill.js";
import { press } from "../devtools/keyboard.js";
import { click } from "../devtools/mouse.js";
import { describeDialog } from "../devtools/tab.js";
import { AttachedChrome, readyTab } from "./attached.js";
import { withAttachments } from "./attachments.js";

export const clickElement: ChromeClickHandler = async ({ targetId, selector, timeoutMs }, ctx) => {
  const tab = await readyTab(ctx, targetId);
  const aftermath = await click(tab, selector, { timeoutMs, signal: ctx.signal });
  return result({ content: describeAction(tab, `clicked ${selector}`, aftermath), data: { selector, ...aftermath } });
};

export const fillField: ChromeFillHandler = async ({ targetId, selector, text, attachFiles = [], timeoutMs }, ctx) => {
  const whole = await withAttachments(text, attachFiles, ctx.workspace);
  const tab = await readyTab(ctx, targetId);
  const filled = await fill(tab, selector, whole, { timeoutMs, signal: ctx.signal });
  const [characters, files] = [Array.from(whole).length, attachFiles.length];
  const done = describeFill(selector, characters, filled) + (files > 0 ? `\nattached files: ${files}` : "");
  return result({ content: describeAction(tab, done, filled), data: { selector, characters, files, ...filled } });
};

export const pressKey: ChromePressHandler = async ({ targetId, key, selector, timeoutMs }, ctx) => {
  const tab = await readyTab(ctx, targetId);
  const aftermath = await press(tab, key, selector, { timeoutMs, signal: ctx.signal });
  return result({ content: describeAction(tab, `pressed ${key}`, aftermath), data: { key, ...aftermath } });
};

export const answerDialog: ChromeDialogHandler = async ({ targetId, accept, promptText }, ctx) => {
  const tab = await AttachedChrome.of(ctx).tab(targetId);
  if (!tab.dialog) await tab.ready();
  const { dialog } = tab;
  if (!dialog) throw new ToolError("This tab has no dialog open.", { code: "no-dialog" });
  await tab.answerDialog(accept, promptText || dialog.defaultPrompt);
  const content = `${accept ? "accepted" : "dismissed"} the ${describeDialog(dialog)}`;
  return result({ content, data: { type: dialog.type, message: dialog.message, accepted: accept } });
};
