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

/**
 * A pattern that matches a whole text if `pattern` matches one of its lines, which rules out most files at little cost.
 * There is none if the pattern might see a line break, since that could change its meaning or make it slow.
 */
export function wholeTextFilter(pattern: RegExp): RegExp | undefined {
  const maySeeBreak = pattern.dotAll || /\[\^|\\(?![wdbS])\w|\(\?(?!:)|\p{Cc}/u.test(pattern.source);
  return maySeeBreak ? undefined : new RegExp(pattern.source, pattern.ignoreCase ? "im" : "m");
}
