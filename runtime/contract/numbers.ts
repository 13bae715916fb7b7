// JSON numbers that a double cannot hold.

/** Whether a decimal numeral survives being held as a double. */
export function isExactNumeral(numeral: string): boolean {
  const value = Number(numeral);
  return Number.isFinite(value) && significantDigits(numeral) === significantDigits(String(value));
}

function significantDigits(numeral: string): string {
  const digits = numeral.replace(/e.*$/i, "").replace(/\D/g, "").replace(/^0+/, "");
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return digits.slice(0, end);
}

/** As `JSON.parse`, but an integer that a number cannot hold, as many ids are, comes as its digits in a string. */
export function parseExactly(json: string): unknown {
  const value: unknown = JSON.parse(json);
  if (!/\d{16}/.test(json)) return value;
  const isInexact = (token: string): boolean => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(quoteNumbers(json, isInexact));
}

function quoteNumbers(json: string, isInexact: (numeral: string) => boolean): string {
  // Escapes are tokens of their own, since a pattern for a whole string overflows the stack on a long one.
  let isInString = false;
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && token !== '"' && isInexact(token) ? `"${token}"` : token;
  });
}

/** The same for a fraction too. */
export function parseKeepingDigits(json: string): unknown {
  const isInexact = (token: string): boolean =>
    /^-?\d+$/.test(token) ? !Number.isSafeInteger(Number(token)) : !isExactNumeral(token);
  const value: unknown = JSON.parse(json);
  return /[\d.]{16}|\de[+-]?\d{3}/i.test(json) ? JSON.parse(quoteNumbers(json, isInexact)) : value;
}
