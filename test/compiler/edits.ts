// A project as data, and the edits that people make to one.
import { stringify } from "yaml";

const FILES = ["specs/a.yaml", "specs/b.yaml", "specs/more/c.yaml"];
/** Some give the same identifier, or a schema's. */
const TOOLS = ["get-item", "get_item", "paint", "walk", "color", "zip"];
const SCHEMAS = ["Color", "Box", "PaintInput"];
const GROUPS = ["notes", "shop"];
const SETTINGS = ["limit", "token?", "store"];
const HELPERS = ["lib/word.js", "lib/word.ts", "lib/word/index.ts"];

const namesOf = (project, section) => Object.keys(project[section]);

function typeOf(chance, project, depth = 0) {
  const kinds = [
    () => chance.pick(["string", "integer", "boolean[]"]),
    () => ({ type: "number", maximum: chance.pick([5, 6]), default: chance.pick([1, undefined]) }),
    () => ({ enum: ["red", chance.pick(["green", "blue"])], description: chance.pick(["A hue.", "A tint."]) }),
    () => ({ type: "string", path: "read" }),
    () => (depth > 0 && chance.pick(namesOf(project, "schemas"))) || "string",
    () => (depth > 0 && chance.pick(namesOf(project, "schemas"))) || "string",
    () => (depth < 2 ? { fields: fieldsOf(chance, project, depth + 1) } : "number"),
  ];
  return chance.pick(kinds)();
}

function fieldsOf(chance, project, depth = 1) {
  return Object.fromEntries(chance.some(1, 3, () => [chance.pick(["a?", "b?", "c?"]), typeOf(chance, project, depth)]));
}

/** Mostly a handler. */
function backendOf(chance, project) {
  const [worker, upstream, auth] = ["workers", "upstreams", "credentials"].map((section) =>
    chance.pick(namesOf(project, section)),
  );
  return chance.pick([
    { worker },
    { upstream: upstream && `${upstream}/echo` },
    { http: { url: "https://example.com/items", auth } },
    { command: { run: ["node", chance.pick(["--version", "--help"])], parse: "json" } },
    { isolate: true },
    ...Array.from({ length: 5 }, () => ({})),
  ]);
}

const launchOf = (chance) => ({
  command: [chance.pick(["node", "deno"]), "serve"],
  env: { MODE: chance.pick(["a", "b"]) },
});

const MAKERS = {
  tools: (chance, project) => ({
    ...backendOf(chance, project),
    description: chance.pick(["Do it.", "Do it well."]),
    hints: chance.pick([["read-only"], ["additive"], undefined]),
    group: chance.pick([undefined, ...namesOf(project, "groups")]),
    ...(chance.oneIn(5)
      ? {
          inputSchema: {
            properties: { a: { $ref: "#/$defs/Box" } },
            $defs: { Box: { type: chance.pick(["string", "null"]) } },
          },
        }
      : { input: fieldsOf(chance, project) }),
    output: chance.pick([undefined, { a: chance.pick(["string", ...namesOf(project, "schemas")]) }]),
    timeout: chance.pick([undefined, 5]),
    deprecated: chance.pick([undefined, undefined, true]),
  }),
  prompts: (chance) => ({ description: "Ask.", template: chance.pick(["One.", "Two."]) }),
  schemas: (chance, project) => typeOf(chance, project),
  groups: (chance) => ({
    description: chance.pick(["Some.", "Others."]),
    stateful: chance.oneIn(2),
    scopes: chance.pick([undefined, ["read"], ["write"]]),
  }),
  workers: (chance) => ({ ...launchOf(chance), shared: chance.oneIn(2) }),
  upstreams: (chance, project) =>
    chance.oneIn(2)
      ? launchOf(chance)
      : { url: "https://example.com/mcp", auth: chance.pick(namesOf(project, "credentials")) },
  credentials: (chance) => ({
    grant: chance.pick(["client-credentials", "token-exchange"]),
    tokenUrl: `https://example.com/${chance.pick(["token", "oauth"])}`,
    clientId: "edited",
    clientSecret: "{config.clientSecret}",
  }),
  config: (chance, project) => ({
    type: chance.pick(["string", "integer"]),
    group: chance.pick([undefined, ...namesOf(project, "groups")]),
  }),
};
const NAMES = {
  tools: TOOLS,
  prompts: ["ask", "paint"],
  schemas: SCHEMAS,
  groups: GROUPS,
  config: SETTINGS,
  workers: ["adder", "sorter"],
  upstreams: ["disk", "wiki"],
  credentials: ["api", "vault"],
};
const SECTIONS = [
  "tools",
  "tools",
  "tools",
  "tools",
  "schemas",
  "schemas",
  "groups",
  "config",
  "prompts",
  "workers",
  "upstreams",
  "credentials",
];

const handler = (chance) =>
  chance.pick([
    "export default () => 1;",
    'import { ToolError } from "toolwright/runtime";\nexport default () => new ToolError("No.");',
    'import { word } from "../lib/word";\nexport default () => word;',
    'import { word } from "../lib/word";\nexport default class { word = word; }',
    'export default async () => (await import("../generated/server.js")).definition.name;',
  ]);

/** Gives every use of a name another, or a plain value. */
function replaceUses(project, name, other) {
  const replace = (_, value) => (value === name ? other : value === `${name}/echo` ? other && `${other}/echo` : value);
  for (const section of Object.keys(MAKERS)) {
    for (const member of Object.values(project[section]))
      member.value = JSON.parse(JSON.stringify(member.value, replace));
  }
}

function ofMember(change) {
  return (chance, project) => {
    const section = chance.pick(SECTIONS);
    const name = chance.pick(namesOf(project, section));
    if (name) change(chance, project, section, name);
  };
}

const EDITS = {
  add(chance, project, section = chance.pick(SECTIONS)) {
    const name = chance.pick(NAMES[section]);
    project[section][name] = { file: chance.pick(FILES), value: MAKERS[section](chance, project) };
    // Without a file, it gets a starting point.
    if (section === "tools" && !chance.oneIn(4)) project.files[`handlers/${name}.ts`] = handler(chance);
  },
  change: ofMember((chance, project, section, name) => {
    const [member, other] = [project[section][name], MAKERS[section](chance, project)];
    const key = chance.pick(
      ["description", "hints", "group", "output", "timeout", member.value.input && "input"].filter(
        (each) => each in Object(other),
      ),
    );
    member.value = section === "tools" ? { ...member.value, [key]: other[key] } : other;
  }),
  delete: ofMember((_, project, section, name) => {
    delete project[section][name];
    replaceUses(project, name, section === "schemas" ? "string" : undefined);
  }),
  rename: ofMember((chance, project, section, name) => {
    const other = chance.pick(NAMES[section].filter((each) => each !== name));
    project[section][other] = project[section][name];
    delete project[section][name];
    replaceUses(project, name, other);
  }),
  move: ofMember((chance, project, section, name) => void (project[section][name].file = chance.pick(FILES))),
  renameFile(chance, project) {
    const [from, to] = [chance.pick(FILES), chance.pick(FILES)];
    for (const member of Object.keys(MAKERS).flatMap((section) => Object.values(project[section])))
      if (member.file === from) member.file = to;
  },
  handler(chance, project) {
    project.files[`handlers/${chance.pick(namesOf(project, "tools")) ?? "zip"}.ts`] = chance.oneIn(5)
      ? undefined
      : handler(chance);
  },
  helper(chance, project) {
    const file = chance.pick(HELPERS);
    const isGone = file !== HELPERS.at(-1) && chance.oneIn(3);
    project.files[file] = isGone ? undefined : `export const word = "${file} ${chance.pick([1, 2, 3])}";`;
  },
  tsconfig(chance, project) {
    project.files["base.json"] = JSON.stringify({ compilerOptions: { useDefineForClassFields: chance.oneIn(2) } });
    project.files["tsconfig.json"] = '{ "extends": "./base.json" }';
  },
};

/** Each lasts for one build. */
const FAULTS = [
  (files) => (files["specs/a.yaml"] += "\n  : ["),
  (files) => (files["specs/extra.yaml"] = "tools: { extra: { description: It., input: { a: Absent }, hnits: [] } }"),
  (files) => (files["specs/extra.yaml"] = "schemas: { Color: { type: integer, default: red } }"),
  (files) => (files["lib/word.ts"] = "export const = ;"),
  (files) => (files["handlers/paint.ts"] = "export const other = 1;"),
];

function filesOf(project) {
  const documents = {
    "specs/a.yaml": {
      server: { name: "edited" },
      config: { clientSecret: { type: "string", secret: true, env: "SECRET" } },
    },
  };
  for (const section of Object.keys(MAKERS)) {
    for (const [name, { file, value }] of Object.entries(project[section]))
      ((documents[file] ??= {})[section] ??= {})[name] = value;
  }
  const specs = Object.entries(documents).map(([file, document]) => [file, stringify(document)]);
  return Object.fromEntries([...specs, ...Object.entries(project.files).filter(([, text]) => text)]);
}

/** The project's files after each edit. */
export function* editions(chance, count) {
  const project = {
    ...Object.fromEntries(Object.keys(MAKERS).map((section) => [section, {}])),
    files: { [HELPERS.at(-1)]: "export const word = 0;" },
  };
  for (const section of SECTIONS.toReversed()) EDITS.add(chance, project, section);
  for (let step = 0; step < count; step++) {
    const edit = chance.pick([...Object.keys(EDITS), "add", "change", "change"]);
    EDITS[edit](chance, project);
    const files = filesOf(project);
    if (chance.oneIn(6)) chance.pick(FAULTS)(files);
    yield { edit, files };
  }
}

const USERS = {
  "specs/tools.yaml": `tools:
  add: { description: Add., hints: [additive], worker: adder, input: { box: Box } }
  relay: { description: Relay., hints: [additive], upstream: disk/echo }
  ask: { description: Ask., hints: [additive], upstream: wiki/echo }
  list: { description: List., hints: [read-only], http: { url: "{config.site}/items", auth: api } }
  note: { description: Note., hints: [additive], group: notes, input: { at: Place }, output: { ticket: Ticket } }`,
  "specs/shared.yaml": `server: { name: edited }
config:
  site: { type: string, default: "https://example.com" }
  clientSecret: { type: string, secret: true, env: SECRET }
workers: { adder: { command: [node, add], max: 2 } }
upstreams:
  disk: { command: [node, disk] }
  wiki: { url: "https://example.com/mcp", auth: api }
credentials:
  api: { grant: client-credentials, tokenUrl: "https://example.com/token", clientId: a, clientSecret: "{config.clientSecret}" }
groups: { notes: { description: Notes., stateful: false, scopes: [read] } }
schemas:
  Color: { enum: [red, green] }
  Box: { fields: { color: Color } }
  Place: { from: ../place.json }
  Ticket: { from: ../model.ts#Ticket }`,
  "place.json": '{ "type": "string", "maxLength": 5 }',
  "model.ts": "export interface Ticket { id: number }",
  "handlers/note.ts": "export default () => ({ ticket: { id: 1 } });",
  "setup.ts": "export default () => ({});",
};

const CHANGES = [
  ["a worker's command", "[node, add]", "[deno, add]"],
  ["a worker's rules", "max: 2", "shared: true"],
  ["a new worker", "workers: {", "workers: { sorter: { command: [node] },"],
  ["an upstream's command", "[node, disk]", "[deno, disk]"],
  ["an upstream's URL", "/mcp", "/v2"],
  ["a credential's address", "/token", "/oauth"],
  ["a credential's grant", "client-credentials", "token-exchange"],
  ["a group's state", "stateful: false", "stateful: true"],
  ["a group's scopes", "[read]", "[write]"],
  ["a group's setup", "description: Notes.", "description: Notes., setup: ../setup.ts"],
  ["a setting", 'default: "https://example.com"', 'default: "https://example.org"'],
  ["a schema that another names", "green", "blue"],
  ["a schema's file", "5", "6", "place.json"],
  ["a schema's type", "number", "string", "model.ts"],
];

/** Edits to each kind of thing that tools use, while the tools' own file stays the same. */
export function* indirectEditions() {
  let files = USERS;
  yield { edit: "the start", files };
  for (const [edit, old, text, file = "specs/shared.yaml"] of CHANGES)
    yield { edit, files: (files = { ...files, [file]: files[file].replace(old, text) }) };
}
