import fs from "node:fs";
import type { Config, Contact } from "./generated/types.js";

/** The file is read at each use, so that the command line and a running server see each other's changes. */
export default function setup({ file }: Config) {
  const read = (): Contact[] => (fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : []);
  const write = (contacts: Contact[]): void => {
    fs.writeFileSync(`${file}.${process.pid}`, JSON.stringify(contacts, undefined, 2));
    fs.renameSync(`${file}.${process.pid}`, file);
  };
  /** Undefined if the address is known already. */
  const add = (details: Omit<Contact, "id">) => {
    const contacts = read();
    if (contacts.some(({ email }) => email === details.email)) return undefined;
    const contact = { id: (contacts.at(-1)?.id ?? 0) + 1, ...details };
    write([...contacts, contact]);
    return contact;
  };
  return { read, write, add };
}
