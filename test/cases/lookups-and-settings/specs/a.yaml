server:
  static: ../page
config:
  port: { type: integer, flag: port }
  key: { type: string, secret: true, flag: key }
  cache: { type: string, path: write }
resources:
  a: { uri: "notes://{id", text: a }
  b: { uri: "notes://b", text: b, file: b.txt }
  c: { uri: "notes://b" }
  d: { uri: "notes://{id}", input: { ids: integer }, handler: d.ts }
  e: { uri: "notes://e/{id}", text: e }
prompts:
  a: { description: A., input: { topic: string }, template: "On {{topik}}" }
  b: { description: B., template: "{{#if a}}never closed" }
