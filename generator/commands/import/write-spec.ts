import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type JsonObject, UsageError } from "toolwright/internal/compiler";
import { Document, isMap, isScalar, visit } from "yaml";
import { buildModel } from "../../model/build.js";
import type { Model } from "../../model/model.js";
import { Diagnostics } from "../../spec/diagnostics.js";
import { loadSpecs } from "../../spec/load.js";

export function checkImportName(name: string | undefined): void {
  if (name !== undefined && !/^[A-Za-z][\w-]*$/.test(name))
    throw new UsageError("--name takes letters, digits, _ and -, starting with a letter.");
}

/** YAML as a person would write it: short lists on one line, and a blank line between entries. */
export function specText(spec: JsonObject): string {
  const document = new Document(JSON.parse(JSON.stringify(spec)), { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar) && JSON.stringify(list.toJSON()).length < 80;
    },
    Pair(index, pair, holders) {
      const isEntry = holders.filter(isMap).length === 1 || (holders.filter(isMap).length === 2 && isMap(pair.value));
      if (isEntry && index !== 0 && isScalar(pair.key)) pair.key.spaceBefore = true;
    },
  });
  return document.toString({ lineWidth: 120, flowCollectionPadding: false, blockQuote: "literal" });
}

/** What the compiler makes of a spec by itself. */
export function trialCompile(spec: JsonObject): { model: Model; diagnostics: Diagnostics } {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-import-"));
  try {
    fs.mkdirSync(path.join(dir, "specs"));
    fs.writeFileSync(path.join(dir, "specs/trial.yaml"), JSON.stringify(spec, undefined, 1));
    const diagnostics = new Diagnostics();
    return { model: buildModel(dir, loadSpecs(dir, diagnostics), diagnostics), diagnostics };
  } finally {
    fs.rmSync(dir, { recursive: true });
  }
}
