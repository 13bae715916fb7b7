// Markup in which every value is text, unless it was itself made here.

export class Html {
  constructor(readonly markup: string) {}
}

export type Part = Html | string | number | false | undefined | readonly Part[];

/** Attributes must be quoted. `false` and `undefined` leave nothing. */
export function html(template: TemplateStringsArray, ...parts: readonly Part[]): Html {
  return new Html(template.reduce((markup, text, index) => markup + markupOf(parts[index - 1]) + text));
}

function markupOf(part: Part): string {
  if (part === undefined || part === false) return "";
  if (part instanceof Html) return part.markup;
  if (typeof part === "object") return part.map(markupOf).join("");
  return String(part).replace(/[&<>"'\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A line of a spec. Only its code spans become markup. */
export function inline(text: string): Part {
  return text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 === 1 ? html`<code>${piece}</code>` : piece));
}

/** A description, with its paragraphs, lists and fenced code. */
export function prose(text: string | undefined): Part {
  return (text ?? "")
    .split(/^```.*\n([^]*?)\n```$/m)
    .map((piece, index) => (index % 2 === 1 ? codeBlock(piece) : piece.split(/\n\s*\n/).map(paragraph)));
}

function paragraph(text: string): Part {
  const [lead = "", ...items] = text.split(/^ *[-*] +/m);
  return [
    lead.trim() && html`<p>${inline(lead.trim())}</p>`,
    items.length > 0 && html`<ul>${items.map((item) => html`<li>${inline(item.trim())}</li>`)}</ul>`,
  ];
}

/** The page's script adds a button that copies it. */
export function codeBlock(text: string, caption: Part = ""): Html {
  return html`<figure class="code"><figcaption><span>${caption}</span></figcaption><pre tabindex="0"><code>${text}</code></pre></figure>`;
}

export function jsonText(value: unknown): string {
  return JSON.stringify(value, undefined, 2);
}
