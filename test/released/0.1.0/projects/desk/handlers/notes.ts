import { setTimeout as sleep } from "node:timers/promises";
import { text, ToolError } from "toolwright/runtime";
import type * as types from "../generated/types.js";

export const addNote: types.AddNoteHandler = ({ title, color }, { services: { notes }, changed }) => {
  if (notes.some((each) => each.title === title))
    throw new ToolError(`${title} is noted already.`, { code: "known", data: { title } });
  const added = { id: notes.length + 1, title, color };
  notes.push(added);
  changed(`desk://notes/${added.id}`);
  return added;
};

export const listNotes: types.ListNotesHandler = (_input, ctx) => ctx.services.notes;

export const wipeNotes: types.WipeNotesHandler = (_input, ctx) => `Wiped ${ctx.services.notes.splice(0).length}.`;

export const recount: types.RecountHandler = async ({ shelf, ms }, ctx) => {
  await ctx.startTask();
  ctx.progress(1, 2, "Half way");
  await sleep(ms, undefined, { signal: ctx.signal });
  return { shelf, by: ctx.principal.id };
};

export const note: types.NoteResourceHandler = ({ id }, ctx) => ctx.services.notes[id - 1];

export const completeNote: types.NoteResourceCompleter = ({ value }, ctx) =>
  ctx.services.notes.map(({ id }) => String(id)).filter((id) => id.startsWith(value));

export const sumUp: types.SumUpPromptHandler = ({ tone }) => [
  `Be ${tone}.`,
  { role: "assistant", content: text("I will.") },
];
