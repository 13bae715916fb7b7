// Turns a page into plain text. The HyperSpec's HTML is old and regular, so patterns are enough.

const ENTITIES = new Map(Object.entries({ lt: "<", gt: ">", amp: "&", quot: '"', nbsp: " " }));
const PAGE_CHARACTERS = 8000;
const BRIEF_CHARACTERS = 1500;

export function plainText(html: string): string {
  return html
    .replaceAll("\r", "")
    .replaceAll(/<!--.*?-->|<head>.*?<\/head>/gis, "")
    .split(/<\/?pre>/i)
    .map((part, index) => (index % 2 === 1 ? withoutTags(part) : prose(part)))
    .join("\n")
    .replaceAll(/&(?:#(\d{1,5})|(\w+));/g, (whole, code?: string, name?: string) =>
      code ? String.fromCodePoint(Number(code)) : (ENTITIES.get(name!) ?? whole),
    )
    .replaceAll(/\n{3,}/g, "\n\n")
    .trim();
}

function prose(html: string): string {
  const broken = html
    .replaceAll(/\s+/g, " ")
    .replaceAll(/<\/?(?:p|h\d|hr|dl|ul|ol)\b[^<>]*>/gi, "\n\n")
    .replaceAll(/<(?:br|dt|dd|li|tr)\b[^<>]*>/gi, "\n");
  return withoutTags(broken).replaceAll(/^ +| +$/gm, "");
}

function withoutTags(html: string): string {
  return html.replaceAll(/<\/?[a-z!][^<>]*>/gi, "");
}

/** The part of a page's text that was asked for. */
export function excerpt(page: string, brief: boolean, offset: number): { text: string; next_offset?: number } {
  const description = brief ? page.search(/^Description:/m) : -1;
  const wanted = description < 0 ? page : page.slice(0, description).trimEnd();
  const end = offset + (brief && description < 0 ? BRIEF_CHARACTERS : PAGE_CHARACTERS);
  return { text: wanted.slice(offset, end), next_offset: end < wanted.length ? end : undefined };
}
