import { ToolError } from "toolwright/runtime";
import type { DeleteContactHandler } from "../generated/types.js";

const deleteContact: DeleteContactHandler = ({ id }, ctx) => {
  const contacts = ctx.services.read();
  const contact = contacts.find((each) => each.id === id);
  if (!contact) throw new ToolError(`No contact has the id ${id}. List them to see the ids.`, { code: "no-contact" });
  ctx.services.write(contacts.filter((each) => each !== contact));
  ctx.changed(`contacts://${id}`);
  return contact;
};
export default deleteContact;
