import type { ResetContactsHandler } from "../generated/types.js";

const resetContacts: ResetContactsHandler = (_input, { services }) => {
  services.write([]);
  return "Every contact is deleted.";
};
export default resetContacts;
