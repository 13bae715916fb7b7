// RFC 6570 templates, read backwards: from a URI to the values of its variables.

/** Matching is quadratic in the URI's length. */
const LONGEST_MATCHED_URI = 2048;

export interface Expression {
  operator: string;
  variables: { name: string; explodes: boolean }[];
}

export type TemplatePart = string | Expression;
export type TemplateValues = Record<string, string | string[]>;

interface Operator {
  prefix: string;
  separator: string;
  isNamed?: boolean;
  /** Characters that end the expression, since a value would have them encoded. */
  stops: string;
}

const OPERATORS: Record<string, Operator> = {
  "": { prefix: "", separator: ",", stops: "/?#" },
  "+": { prefix: "", separator: ",", stops: "" },
  "#": { prefix: "#", separator: ",", stops: "" },
  ".": { prefix: ".", separator: ".", stops: "/?#" },
  "/": { prefix: "/", separator: "/", stops: "?#" },
  ";": { prefix: ";", separator: ";", isNamed: true, stops: "/?#" },
  "?": { prefix: "?", separator: "&", isNamed: true, stops: "#" },
  "&": { prefix: "&", separator: "&", isNamed: true, stops: "#" },
};

/** Throws a `SyntaxError` that names the fault. */
export function parseUriTemplate(template: string): TemplatePart[] {
  const pieces = template.split(/(\{[^{}]*\})/).filter(Boolean);
  return pieces.map((piece) => {
    if (!/[{}]/.test(piece)) return piece;
    const [, operator = "", list] = /^\{([+#./;?&]?)(.*)\}$/.exec(piece) ?? [];
    if (list === undefined) throw new SyntaxError("its braces do not pair up");
    const variables = list.split(",").map((variable) => {
      const [, name, modifier] = /^(\w+(?:\.\w+)*)(\*|:[1-9]\d{0,3})?$/.exec(variable) ?? [];
      if (name === undefined) throw new SyntaxError(`"${variable}" is not a variable name of letters, digits and _`);
      return { name, explodes: modifier === "*" };
    });
    return { operator, variables };
  });
}

/** Whether a URI can match with this expression left out. */
export function isOptional(expression: Expression): boolean {
  return OPERATORS[expression.operator]!.prefix !== "";
}

export function matchUriTemplate(parts: readonly TemplatePart[], uri: string): TemplateValues | undefined {
  if (uri.length > LONGEST_MATCHED_URI) return undefined;
  const deadEnds = new Set<number>();
  const matchFrom = (index: number, start: number): TemplateValues | undefined => {
    const part = parts[index];
    if (part === undefined) return start === uri.length ? {} : undefined;
    if (typeof part === "string")
      return uri.startsWith(part, start) ? matchFrom(index + 1, start + part.length) : undefined;
    const state = start * parts.length + index;
    if (deadEnds.has(state)) return undefined;
    // The shortest match is tried first, so that `{name}{.extension}` leaves the second its share.
    for (let end = start; end <= uri.length; end++) {
      if (end > start + 1 && OPERATORS[part.operator]!.stops.includes(uri[end - 1]!)) break;
      const rest = matchFrom(index + 1, end);
      const values = rest && readExpression(part, uri.slice(start, end));
      if (values) return { ...values, ...rest };
    }
    deadEnds.add(state);
    return undefined;
  };
  return matchFrom(0, 0);
}

function readExpression(expression: Expression, text: string): TemplateValues | undefined {
  const { prefix, separator, isNamed, stops } = OPERATORS[expression.operator]!;
  if (text === "") return isOptional(expression) ? {} : undefined;
  if (!text.startsWith(prefix) || (prefix === "" && stops.includes(text[0]!))) return undefined;
  const { variables } = expression;
  const body = text.slice(prefix.length);
  const isSingle = variables.length === 1 && !variables[0]!.explodes && !isNamed && separator !== "/";
  const values = new Map<string, string | string[]>();
  for (const [position, piece] of (isSingle ? [body] : body.split(separator)).entries()) {
    const [name, ...value] = isNamed ? piece.split("=") : [undefined, piece];
    const last = variables.at(-1)!.explodes ? variables.at(-1) : undefined;
    const variable = isNamed ? variables.find((each) => each.name === name) : (variables[position] ?? last);
    const decoded = decode(value.join("="));
    if (!variable || decoded === undefined) return undefined;
    values.set(variable.name, variable.explodes ? [values.get(variable.name) ?? [], decoded].flat() : decoded);
  }
  return Object.fromEntries(values);
}

function decode(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}
