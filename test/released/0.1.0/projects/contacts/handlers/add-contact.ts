import { ToolError } from "toolwright/runtime";
import type { AddContactHandler } from "../generated/types.js";

const addContact: AddContactHandler = (details, { services }) => {
  const contact = services.add(details);
  if (!contact) throw new ToolError(`${details.email} is a contact already.`, { code: "known" });
  return contact;
};
export default addContact;
