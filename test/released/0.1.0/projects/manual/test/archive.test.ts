import assert from "node:assert";
import { createContext } from "toolwright/testing";
import archive from "../handlers/archive.js";

const ctx = createContext({ services: { archived: new Set() }, ask: () => ({ days: 7 }), confirm: () => true });
assert.deepEqual(await archive({}, ctx), { days: 7 });
