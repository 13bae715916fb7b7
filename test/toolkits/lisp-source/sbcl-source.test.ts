import fs from "node:fs";
import path from "node:path";
import { print } from "toolwright/parsers/lisp";
import { describe, expect, test } from "vitest";
import { Addresses } from "../../../handlers/lisp/source/addresses.js";
import { decodeSource } from "../../../handlers/lisp/source/source-file.js";
import { hasSbclSource, SBCL_SOURCE } from "../../support/lisp-text.js";
import { serve } from "./project.js";

describe.runIf(hasSbclSource())("every Lisp file of SBCL's source", () => {
  const lispFiles = () => {
    const names = fs
      .readdirSync(SBCL_SOURCE, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".lisp"));
    expect(names.length).toBeGreaterThan(500);
    return names;
  };

  test("parses, prints back byte for byte, and has a working address for each form", () => {
    for (const name of lispFiles()) {
      const file = path.join(SBCL_SOURCE, name);
      const bytes = fs.readFileSync(file);
      const source = decodeSource(bytes, { file, path: name });
      expect(source.tree.problems, name).toEqual([]);
      expect(Buffer.from(print(source.tree), source.origin.encoding).equals(bytes), name).toBe(true);
      const addresses = new Addresses(source);
      const misled = addresses.definitions.filter((each) => addresses.find(addresses.of(each)) !== each);
      expect(
        misled.map((each) => each.name),
        name,
      ).toEqual([]);
    }
  });

  test("collapses", async () => {
    const wire = await serve(SBCL_SOURCE);
    for (const name of lispFiles()) {
      const { mode, meta, text } = await wire.data("lisp-read-file", { path: name });
      expect([mode, meta.unparseable], name).toEqual(["lisp-collapsed", undefined]);
      expect(text.match(/^\d+: \S/gm)?.length ?? 0, name).toBe(meta.total_forms);
    }
  });
});
