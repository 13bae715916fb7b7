// The input tools of both groups, from their arguments to their results.
import { ToolError } from "toolwright/runtime";
import { type ActionArguments, type ActionContext, actionOptions } from "./actions.js";
import type { Aftermath } from "./aftermath.js";
import { chooseOptions, type Filled, fill } from "./fill.js";
import { press } from "./keyboard.js";
import { click, describeGesture, type Gesture } from "./mouse.js";
import type { Tab } from "./tab.js";
import { checkedFiles } from "./uploads.js";

export interface Outcome<Data> {
  done: string;
  data: Data & Aftermath;
}

export async function clickTool(
  tab: Tab,
  input: ActionArguments & Gesture & { selector: string; upload?: string[] },
  ctx: ActionContext,
): Promise<Outcome<{ selector: string; uploaded?: string[] }>> {
  const { selector, action, modifiers, dragTo, upload = [] } = input;
  const files = upload.length > 0 ? await checkedFiles(upload, ctx.workspace) : undefined;
  const gesture = { action, modifiers, dragTo: dragTo || undefined, files };
  const aftermath = await click(tab, selector, { ...(await actionOptions(input, ctx)), ...gesture });
  const isUploaded = files && aftermath.failure?.code !== "upload-failed";
  const uploaded = isUploaded ? await Promise.all(files.map((file) => ctx.workspace.relative(file))) : undefined;
  const verb = uploaded ? `uploaded ${uploaded.join(", ")}` : "tried to upload";
  const done = files ? `${verb} with ${selector}` : describeGesture(selector, gesture);
  return { done, data: { selector, uploaded, ...aftermath } };
}

export async function fillTool(
  tab: Tab,
  input: ActionArguments & { selector: string; text?: string; options?: string[] },
  ctx: ActionContext,
): Promise<Outcome<Filled & { selector: string; characters: number }>> {
  const { selector, text, options } = input;
  if (text === undefined ? !options : text && options?.length)
    throw new ToolError("Give either text or options.", { code: "bad-value" });
  const expected = await actionOptions(input, ctx);
  if (options && (options.length > 0 || text === undefined)) {
    const aftermath = await chooseOptions(tab, selector, options, expected);
    return { done: `chose ${JSON.stringify(options)} in ${selector}`, data: { selector, characters: 0, ...aftermath } };
  }
  const filled = await fill(tab, selector, text!, expected);
  const characters = Array.from(text!).length;
  const warning = filled.altered ? "\nThe field changed or cut the text. Read it to see what it holds." : "";
  return {
    done: `filled ${selector} with ${characters} characters${warning}`,
    data: { selector, characters, ...filled },
  };
}

export async function pressTool(
  tab: Tab,
  input: ActionArguments & { key: string; selector?: string },
  ctx: ActionContext,
): Promise<Outcome<{ key: string }>> {
  const { key, selector } = input;
  return {
    done: `pressed ${key}`,
    data: { key, ...(await press(tab, key, selector, await actionOptions(input, ctx))) },
  };
}
