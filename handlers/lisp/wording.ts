// Small pieces of the text that results carry.

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function placeText(file: string, line: number | null | undefined): string {
  return line ? `${file}:${line}` : file;
}

export function indent(text: string, by = "  "): string {
  return text.replaceAll(/^(?=.)/gm, by);
}

/** Joins the parts that apply. */
export function joinLines(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

export function section(title: string, body: string | undefined): string | undefined {
  return body?.trim() ? `;; ${title}\n${body.replace(/^\n+/, "").trimEnd()}` : undefined;
}

export function firstOf(names: readonly string[], most: number): string {
  return names.slice(0, most).join(", ") + (names.length > most ? `, and ${names.length - most} more` : "");
}

export function noticesText(notices: string[] | undefined): string | undefined {
  return notices && section("meanwhile in the image", notices.join("\n"));
}
