// The built-in designs, and how they and a user's own are filled in.
import { ToolError } from "toolwright/runtime";

const CANVAS = `<!doctype html>
<style>
  * { box-sizing: border-box; margin: 0; }
  html { overflow: hidden; }
  body {
    position: relative; width: {{WIDTH}}px; height: {{HEIGHT}}px;
    background: url("{{IMAGE_URL}}") center / cover;
    font: {{FONT_SIZE}}px "Zen Maru Gothic", "Noto Sans", system-ui, sans-serif;
  }
  p { white-space: pre-wrap; overflow-wrap: break-word; unicode-bidi: plaintext; }
</style>`;

export const SPEECH_BUBBLE = `${CANVAS}
<style>
  /* The bubble passes 360px only to keep a long word whole. */
  main {
    position: absolute; top: {{BUBBLE_Y}}px; right: {{BUBBLE_X}}px;
    display: grid; grid-template-columns: fit-content(360px);
  }
  div {
    --room: calc({{WIDTH}}px - {{BUBBLE_X}}px - 8px);
    max-width: var(--room); padding: 20px 24px;
    border: 4px solid #1c1c24; border-radius: 36px; background: white; color: #1c1c24;
  }
  div::before { content: ""; display: block; width: min(164px, var(--room) - 56px); }
  p { font-weight: bold; line-height: 1.25; text-align: center; }
  svg { position: absolute; top: calc(100% - 6px); left: 28px; }
</style>
<main data-words>
  <div><p>{{TEXT}}</p></div>
  <svg width="64" height="48">
    <path d="M20 0 V4 L6 42 L54 4 V0 Z" fill="white"/>
    <path d="M12 4 H20 L6 42 L54 4 H62" fill="none" stroke="#1c1c24" stroke-width="4" stroke-linejoin="round"/>
  </svg>
</main>`;

export const CAPTION_BAR = `${CANVAS}
<style>
  main {
    position: absolute; inset: auto 32px 32px; padding: 20px 28px;
    border-radius: 16px; background: rgb(12 12 20 / 82%); color: white; line-height: 1.45;
  }
  .speaker { margin-bottom: 0.25em; color: #ffd166; font-size: 0.85em; font-weight: bold; }
  .speaker:empty { display: none; }
</style>
<main data-words><p class="speaker">{{SPEAKER}}</p><p>{{TEXT}}</p></main>`;

/** One pass, so that braces in a value are never read as a placeholder. Each value must be HTML already. */
export function fillTemplate(template: string, values: Readonly<Record<string, string | number>>): string {
  return template.replace(/\{\{\s*([A-Z][A-Z\d_]*)\s*\}\}/g, (placeholder, name: string) => {
    if (Object.hasOwn(values, name)) return String(values[name]);
    const message = `The template has ${placeholder}, but this tool fills only ${Object.keys(values).join(", ")}.`;
    throw new ToolError(message, { code: "bad-template" });
  });
}

/** Leaves no punctuation or space, since a template may put the text in an attribute, quoted or not. */
export function escapeHtml(text: string): string {
  const escape = (mark: string): string => `&#${mark.charCodeAt(0)};`;
  return text.replace(/\r\n?/g, "\n").replace(/[^a-z\d\u0080-\uffff]/gi, escape);
}
