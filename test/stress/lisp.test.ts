import fs from "node:fs";
import path from "node:path";
import { parse, print } from "toolwright/parsers/lisp";
import { ToolError } from "toolwright/runtime";
import { expect, test } from "vitest";
import { Addresses } from "../../handlers/lisp/source/addresses.js";
import { diagnose } from "../../handlers/lisp/source/diagnosis.js";
import { applyEdit } from "../../handlers/lisp/source/edit.js";
import { outline } from "../../handlers/lisp/source/outline.js";
import { repair } from "../../handlers/lisp/source/repair.js";
import { findEditable } from "../../handlers/lisp/source/trouble.js";
import { hasSbclSource, SBCL_SOURCE } from "../support/lisp-text.js";
import { BUNDLED_SERVER, makeFolder, writeFiles } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";
import { sourceOf } from "../toolkits/lisp-source/project.js";
import { dice, heapCap, PATIENT, report, sized, tally } from "./scale.js";

const PIECES = [
  ..."((()))#|\\\"';`,@.:[]{}a1 \t\n\r\0\ufeff\ud800".split(""),
  ..."\n(,\n  (,#|,|#,#+,#-,#+a ,#(,#\\,#?,p::,\r\n,😀,(in-readtable :x)".split(","),
  ..."defun f ,defmethod m ,defvar ,progn ,let ,let*,if ,lambda ,in-package ,defcfun ,setf ,or ,not "
    .split(",")
    .map((head) => `(${head}`),
];

function unlessRefused(work) {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return undefined;
  }
}

/** Gives a text to each part that reads one, and says what became of it. */
async function exercise(text, { pick }) {
  const source = sourceOf(text);
  const { tree, lines } = source;
  expect(print(tree)).toBe(text);
  diagnose({ text, lines, base: 0, isWindow: false });
  await outline(source, {});
  const target = sourceOf("(defun f ())");
  const insertion = { operation: "insert_before", content: text, normalize_blank_lines: true };
  const inserted = unlessRefused(() => applyEdit(target, new Addresses(target).definitions[0], insertion));
  if (inserted) expect(inserted.after.tree.problems).toEqual([]);

  const addresses = new Addresses(source);
  const address = addresses.definitions.length > 0 && addresses.of(pick(addresses.definitions));
  const operation = pick(["replace", "insert_before", "insert_after", "delete"]);
  const request = { operation, content: "(defun new ())", normalize_blank_lines: pick([true, false]) };
  const edit = address && unlessRefused(() => applyEdit(source, findEditable(source, address), request));
  if (tree.problems.length === 0) {
    if (edit) expect(edit.after.tree.problems).toEqual([]);
    return edit ? "edited" : "read";
  }
  const repaired = repair(tree);
  if (!repaired) return "refused";
  expect(repaired.tree.text.replaceAll(")", "")).toBe(text.replaceAll(")", ""));
  return "repaired";
}

async function fuzz(title, count, makeText) {
  const [random, counts] = [dice(), {}];
  for (let run = 0; run < count; run++) {
    const text = makeText(random);
    const outcome = await exercise(text, random).catch((cause) => {
      throw new Error(`On ${JSON.stringify(text)}: ${cause.message}`, { cause });
    });
    tally(counts, outcome);
  }
  report(title, counts);
  return Object.keys(counts);
}

test("random text is read, repaired or refused", PATIENT, async () => {
  const outcomes = await fuzz("random Lisp", sized(800, 500_000), ({ below, pick }) => {
    const text = Array.from({ length: below(16) }, () => pick(PIECES)).join("");
    return text + ")".repeat(below(2) * Math.max(0, text.split("(").length - text.split(")").length));
  });
  expect(outcomes).toEqual(expect.arrayContaining(["edited", "repaired", "refused"]));
});

test.runIf(hasSbclSource())("so are mutations of SBCL's source", PATIENT, async () => {
  const files = fs
    .readdirSync(SBCL_SOURCE, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".lisp"))
    .toSorted();
  const outcomes = await fuzz("mutated Lisp", sized(100, 15_000), ({ below, pick }) => {
    const forms = fs.readFileSync(path.join(SBCL_SOURCE, pick(files)), "latin1").split(/^(?=\()/m);
    const first = below(forms.length);
    let text = forms
      .slice(first, first + 3)
      .join("")
      .slice(0, 20_000);
    for (let edits = 1 + below(3); edits > 0; edits--) {
      const at = below(text.length + 1);
      const [put, cut] = pick([
        [pick(PIECES), 0],
        ["", below(20)],
        [text.slice(below(at + 1), at), 0],
      ]);
      text = text.slice(0, at) + put + text.slice(at + cut);
    }
    return text;
  });
  expect(outcomes).toEqual(expect.arrayContaining(["edited", "repaired", "refused"]));
});

const SIZE = sized(12_000, 1_000_000);
const fill = (unit, size = SIZE) => unit.repeat(size / unit.length);
const numbered = (unit) => Array.from({ length: SIZE / 2 / unit(SIZE).length }, (_, index) => unit(index)).join("");

const DEGENERATE = {
  "surplus parentheses": fill(")"),
  "loose commas": fill(",a "),
  "tiny forms": fill("(a)"),
  "methods of one function": numbered((index) => `(defmethod m ((x c${index})))\n`),
  "one name under many features": numbered((index) => `#+f${index} (defun f ())\n`),
  "one name in many packages": numbered((index) => `(defun p${index}::f ())\n`),
  "stacked features": fill(`${"#+a ".repeat(490)}(defun f)\n`),
  "a long feature over a wrapper": `#+(or ${fill("a ", SIZE / 2)}) (progn ${fill("(defun f)", SIZE / 4)})`,
  "comments after a quote": `(f '${fill("#||# ")}a`,
};

test("no degenerate file fails a tool, or uses up the server's memory", PATIENT, async () => {
  const root = makeFolder({ "small.lisp": "(defun f ())\n" });
  const wire = await connect(BUNDLED_SERVER, { args: ["--groups", "lisp", "--workspace", root], env: heapCap(512) });
  const edit = { form_type: "defun", form_name: "f", operation: "insert_after", content: "(g)", dry_run: true };
  const slowest = {};
  for (const [shape, text] of Object.entries(DEGENERATE)) {
    writeFiles(root, { "a.lisp": text });
    for (const [tool, args] of [
      ["lisp-read-file", { path: "a.lisp" }],
      ["lisp-check-parens", { path: "a.lisp" }],
      ["clgrep-search", { path: "a.lisp", pattern: "[af)]" }],
      ["lisp-edit-form", { ...edit, file_path: "a.lisp" }],
      ["lisp-edit-form", { ...edit, file_path: "small.lisp", content: text }],
      ["lisp-edit-form", { ...edit, file_path: "small.lisp", form_name: text }],
    ]) {
      const start = performance.now();
      const result = await Promise.race([wire.call(tool, args), wire.server.exited]);
      slowest[shape] = Math.max(slowest[shape] ?? 0, Math.round(performance.now() - start));
      expect(result, JSON.stringify([tool, shape])).toHaveProperty("content");
      expect(textOf(result).slice(0, 500), JSON.stringify([tool, shape])).not.toMatch(/under the reference/);
    }
  }
  report("slowest call on a degenerate file, in ms", slowest);

  writeFiles(root, { "a.lisp": "(a)".repeat(100_001) });
  expect(errorCodeOf(await wire.call("lisp-edit-form", { ...edit, file_path: "a.lisp" }))).toBe("too-large");
  expect(textOf(await wire.call("clgrep-search", { pattern: "a|f" }))).toMatch(
    /small.lisp:1.*"a.lisp" was not searched/s,
  );
  expect(textOf(await wire.call("lisp-read-file", { path: "a.lisp" }))).toContain("20000 forms is not collapsed");
});

test("the parser stops at its limits, and keeps the text", () => {
  for (const [text, offset] of [
    [")".repeat(20_000), 10_000],
    [`(${"a ".repeat(2_000_001)})`, 4_000_000],
  ]) {
    const { problems, children } = parse(text);
    expect(problems[0]).toMatchObject({ kind: "too-large", offset });
    expect(children.at(-1).end).toBe(text.length);
  }
});
