// Judges feature expressions with no image. Only what holds for every SBCL on this system is taken as known.
import { headOf, type Node, symbolName } from "toolwright/parsers/lisp";

const PRESENT = ["SBCL", "COMMON-LISP", "ANSI-CL"];
const OTHER_LISPS = "ABCL ALLEGRO CCL CLASP CLISP CLOZURE CMU CMUCL ECL GCL LISPWORKS MCL MKCL OPENMCL SCL".split(" ");
const COMMENTS_OUT = ["NIL", "IGNORE"];
const isWindows = process.platform === "win32";

const KNOWN = new Map<string | undefined, boolean>([
  ...PRESENT.map((name) => [name, true] as const),
  ...[...OTHER_LISPS, ...COMMENTS_OUT].map((name) => [name, false] as const),
  ["UNIX", !isWindows],
  ["WIN32", isWindows],
  ["LINUX", process.platform === "linux"],
  ["DARWIN", process.platform === "darwin"],
]);

/** Whether SBCL is sure to skip the form of this `feature` node. */
export function isSkipped(feature: Node): boolean {
  return holds(feature.forms[0]) === feature.token.endsWith("-");
}

/** Undefined where it depends on the image. */
function holds(test: Node | undefined): boolean | undefined {
  if (test?.kind !== "list") return KNOWN.get(symbolName(test));
  if (test.forms.length === 0) return false;
  const operands = test.forms.slice(1).map(holds);
  const operator = headOf(test);
  if (operator === "NOT") return operands[0] === undefined ? undefined : !operands[0];
  if (operator !== "AND" && operator !== "OR") return undefined;
  const decisive = operator === "OR";
  if (operands.includes(decisive)) return decisive;
  return operands.includes(undefined) ? undefined : !decisive;
}
