import type { AddNoteHandler } from "../generated/types.js";

const titles: string[] = [];
const addNote: AddNoteHandler = ({ title }) => ({ id: titles.push(title) });
export default addNote;
