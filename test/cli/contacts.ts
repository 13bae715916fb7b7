import { beforeAll } from "vitest";
import { build, copyOf } from "../support/project.js";

/** The contacts example, generated once for the test file that calls this. */
export function useContacts() {
  const contacts = {};
  beforeAll(async () => void Object.assign(contacts, await build(copyOf("docs/examples/contacts"))));
  return contacts;
}

export const BOOK = {
  "contacts.json": JSON.stringify([
    { id: 1, name: "Front Desk", email: "desk@example.com", circle: "work" },
    { id: 2, name: "Chess <b>Club</b>", email: "chess@example.org", circle: "friends" },
  ]),
};
