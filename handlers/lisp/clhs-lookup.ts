import { result, ToolError } from "toolwright/runtime";
import type { ClhsLookupHandler, ClhsLookupInput, ClhsLookupOutput } from "../../generated/types.js";
import { type Edition, parseIndex, SYMBOL_INDEX, sectionFile, Unreadable } from "./clhs/edition.js";
import { findLocalCopy } from "./clhs/local-copy.js";
import { excerpt, plainText } from "./clhs/page-text.js";
import { siteAt } from "./clhs/site.js";
import { askImage, type LispContext } from "./live/image.js";
import { joinLines } from "./wording.js";

const ADVICE =
  "For the standard's text, try again later, or download the HyperSpec and start the server with --clhs DIR.";

const clhsLookup: ClhsLookupHandler = async (input, ctx) => {
  const edition = (await findLocalCopy(ctx.config.clhs)) ?? siteAt(ctx.config.clhsUrl, ctx.signal);
  const query = input.query.trim();
  const data = /^\d+(\.\d+)*\.?$/.test(query)
    ? await lookUpSection(query.replace(/\.$/, ""), input, edition)
    : await lookUpSymbol(query.replace(/^(#?')?((cl|common-lisp)::?)?/i, "").toUpperCase(), input, edition, ctx);
  const content = joinLines(
    `${data.symbol ?? `Section ${data.section}`} (${data.source})${data.url ? ` ${data.url}` : ""}`,
    data.note,
    data.text,
    data.next_offset !== undefined && `[There is more. Call again with offset ${data.next_offset}.]`,
  );
  return result({ content, data });
};
export default clhsLookup;

async function lookUpSection(section: string, input: ClhsLookupInput, edition: Edition): Promise<ClhsLookupOutput> {
  const missing = new ToolError(`The HyperSpec has no section ${section}. A chapter's number lists its sections.`, {
    code: "not-found",
  });
  const file = sectionFile(section);
  if (!file) throw missing;
  const known = { section, url: edition.urlOf(file), source: edition.source };
  try {
    const html = await edition.read(file);
    if (html === undefined) throw missing;
    return { ...known, ...(input.include_content && excerpt(plainText(html), input.brief, input.offset)) };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { ...known, note: `${error.message} That is the section's address, if there is such a section. ${ADVICE}` };
  }
}

async function lookUpSymbol(
  symbol: string,
  input: ClhsLookupInput,
  edition: Edition,
  ctx: LispContext,
): Promise<ClhsLookupOutput> {
  let url: string | null = null;
  try {
    const file = parseIndex(await readRequired(edition, SYMBOL_INDEX)).get(symbol);
    if (!file) throw notStandard(symbol);
    url = edition.urlOf(file);
    const page = input.include_content && plainText(await readRequired(edition, file));
    return { symbol, url, source: edition.source, ...(page && excerpt(page, input.brief, input.offset)) };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const text = await describeFromImage(symbol, error.message, ctx);
    const note = `${error.message} This is only what SBCL knows. ${ADVICE}`;
    return { symbol, url, source: "image", note, text: input.include_content ? text : undefined };
  }
}

async function readRequired(edition: Edition, file: string): Promise<string> {
  const text = await edition.read(file);
  if (text === undefined) throw new Unreadable(`${edition.urlOf(file)} is missing.`);
  return text;
}

async function describeFromImage(symbol: string, whyNoPage: string, ctx: LispContext): Promise<string> {
  const { standard, meanings } = await askImage<{
    standard: boolean;
    meanings: { kind: string; arglist?: string; documentation?: string }[];
  }>(ctx, "standard-symbol", { name: symbol }).catch((cause: unknown) => {
    if (!(cause instanceof ToolError)) throw cause;
    throw new ToolError(`${whyNoPage} ${ADVICE} SBCL did not answer either: ${cause.message}`, {
      code: "no-hyperspec",
    });
  });
  if (!standard) throw notStandard(symbol);
  const described = meanings.map(({ kind, arglist, documentation }) =>
    joinLines(`${symbol} (${kind})${arglist ? ` ${arglist}` : ""}`, documentation),
  );
  return described.join("\n\n") || `${symbol} is a standard symbol, for which SBCL has no documentation.`;
}

function notStandard(symbol: string): ToolError {
  const message = `"${symbol}" is not a symbol of standard Common Lisp. Use code-describe for others, or give a section number such as 22.3.`;
  return new ToolError(message, { code: "not-found" });
}
