import type { ContactResourceHandler } from "../generated/types.js";

const readContact: ContactResourceHandler = ({ id }, { services }) =>
  services.read().find((contact) => contact.id === id);
export default readContact;
