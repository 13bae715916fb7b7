import { ToolError } from "toolwright/runtime";

const POSIX_CLASSES: Record<string, string> = {
  alpha: "a-zA-Z",
  digit: "0-9",
  alnum: "a-zA-Z0-9",
  upper: "A-Z",
  lower: "a-z",
  xdigit: "0-9a-fA-F",
  space: "\\s",
  blank: " \\t",
  punct: "!-/:-@\\[-`{-~",
  word: "\\w",
};
const ANCHORS: Record<string, string> = { "\\A": "^", "\\z": "$", "\\Z": "$" };

/**
 * A JavaScript pattern that may also use Perl's leading `(?i)`, `\A`, `\z`, `\Q...\E` and `[[:alpha:]]`. It may take for
 * ever to match, so run it only through a `Matcher`.
 */
export function compilePattern(argument: string, pattern: string, flags = ""): RegExp {
  const [modifiers = "", moreFlags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const translated = pattern
    .slice(modifiers.length)
    .replace(/\\Q([^]*?)(?:\\E|$)|\\[^]|\[:([a-z]+):\]/g, (whole, quoted?: string, className?: string) => {
      if (quoted !== undefined) return quoted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      return (className ? POSIX_CLASSES[className] : ANCHORS[whole]) ?? whole;
    });
  try {
    return new RegExp(translated, [...new Set(flags + moreFlags)].join(""));
  } catch (cause) {
    const reason = (cause as Error).message.split(": ").at(-1);
    const advice = "To match ( ) [ * or + themselves, put a backslash before each.";
    throw new ToolError(`${argument} is not a valid regular expression: ${reason}. ${advice}`, {
      code: "bad-pattern",
      cause,
    });
  }
}

/** A pattern that matches a whole text if `pattern` matches one of its lines. It rules out most files at little cost. */
export function wholeTextFilter({ source, dotAll, ignoreCase }: RegExp): RegExp | undefined {
  const flags = ignoreCase ? "im" : "m";
  const maySeeBreak = dotAll || /\[\^|\\(?![wdbS])\w|\(\?(?!:)|\p{Cc}/u.test(source);
  if (!maySeeBreak) return new RegExp(source, flags);
  // Seeing a line break could change its meaning or make it slow, so only the plain text that it starts with is used.
  const start = source.includes("|") ? undefined : /^\^?(?:(?:[\w :-]|\\[()*+.])(?![*?{]))+/.exec(source)?.[0];
  return start === undefined ? undefined : new RegExp(start, flags);
}
