import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { open } from "../lisp-live/support.js";

/** A server that has loaded the system "app". */
export async function openLoaded(sbcl, files) {
  const lisp = await open(sbcl, files);
  expect(await lisp.data("load-system", { system: "app" })).toMatchObject({ status: "loaded" });
  return lisp;
}

/** Changes a file, and dates it so that the image sees the change or does not. */
export function rewrite(lisp, file, change, { keepDate = false } = {}) {
  const full = path.join(lisp.root, file);
  const { mtime } = fs.statSync(full);
  fs.writeFileSync(full, change(fs.readFileSync(full, "utf8")));
  const date = keepDate ? mtime : new Date(Date.now() + 60_000);
  fs.utimesSync(full, date, date);
}

/** The line of the form that lisp-edit-form finds at an address. */
export async function editorLine(lisp, { path: file_path, form_type, form_name, edit_guard: guard }) {
  const edit = { file_path, form_type, form_name, guard, operation: "delete", dry_run: true };
  return (await lisp.data("lisp-edit-form", edit)).line;
}
