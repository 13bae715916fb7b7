// The string form of a type: names, `T[]`, `A | B` and parentheses.

export type TypeExpression = { name: string } | { items: TypeExpression } | { alternatives: TypeExpression[] };

const MAX_TOKENS = 500;

/** Throws a `SyntaxError` that names the fault. */
export function parseType(text: string): TypeExpression {
  const tokens = text.match(/[\w.-]+|\[\s*\]|\S/g) ?? [];
  if (tokens.length > MAX_TOKENS) throw new SyntaxError("it is too long");
  let next = 0;
  const union = (): TypeExpression => {
    const alternatives = [list()];
    for (; tokens[next] === "|"; alternatives.push(list())) next++;
    return alternatives.length === 1 ? alternatives[0]! : { alternatives };
  };
  const list = (): TypeExpression => {
    let type = atom();
    for (; /^\[\s*\]$/.test(tokens[next] ?? ""); next++) type = { items: type };
    return type;
  };
  const atom = (): TypeExpression => {
    const token = tokens[next++];
    if (token === undefined) throw new SyntaxError("a name is missing at its end");
    if (/^[\w.-]/.test(token)) return { name: token };
    if (token !== "(") throw new SyntaxError(`"${token}" stands where a name should`);
    const inner = union();
    if (tokens[next++] !== ")") throw new SyntaxError('a ")" is missing');
    return inner;
  };
  const type = union();
  if (next < tokens.length) throw new SyntaxError(`"${tokens[next]}" is not expected there`);
  return type;
}
