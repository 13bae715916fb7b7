import type { ListContactsHandler } from "../generated/types.js";

const listContacts: ListContactsHandler = ({ circle }, { services }) =>
  services.read().filter((contact) => !circle || contact.circle === circle);
export default listContacts;
