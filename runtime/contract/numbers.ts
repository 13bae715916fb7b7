// JSON numbers that a double cannot hold.

/** Whether a decimal numeral survives being held as a double. */
export function isExactNumeral(numeral: string): boolean {
  // A double holds any 15 digits.
  if (numeral.length <= 15 && !/e/i.test(numeral)) return Number.isFinite(Number(numeral));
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
  return /\d{16}/.test(json)
    ? JSON.parse(quoteNumbers(json, (numeral) => (isUnsafe(numeral) ? numeral : undefined)))
    : value;
}

/** The same for a fraction too. */
export function parseKeepingDigits(json: string): unknown {
  const value: unknown = JSON.parse(json);
  if (!/[\d.]{16}|\de[+-]?\d{3}/i.test(json)) return value;
  return JSON.parse(
    quoteNumbers(json, (numeral) => (isUnsafe(numeral) || !isExactNumeral(numeral) ? numeral : undefined)),
  );
}

function isUnsafe(numeral: string): boolean {
  return /^-?\d+$/.test(numeral) && !Number.isSafeInteger(Number(numeral));
}

/** Makes a string of each number for which `textFor` gives one. */
export function quoteNumbers(json: string, textFor: (numeral: string) => string | undefined): string {
  // Escapes are tokens of their own, since a pattern for a whole string overflows the stack on a long one.
  let isInString = false;
  return json.replace(/\\.|"|-?\d[\d.eE+-]{3,}/g, (token) => {
    if (token === '"') isInString = !isInString;
    const text = isInString || token === '"' ? undefined : textFor(token);
    return text === undefined ? token : `"${text}"`;
  });
}
