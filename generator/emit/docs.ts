import Handlebars from "handlebars";
import {
  fieldRows,
  markdownBlock,
  markdownCell,
  markdownCode,
  markdownText,
  policiesInWords,
  rowOf,
  type SchemaObject,
  Slot,
  summaryOf,
  withNotes,
} from "toolwright/internal/compiler";
import { routeText } from "../model/routes.js";
import type { Group, Model, Tool } from "../model/model.js";
import { propertiesOf } from "../model/subschemas.js";
import { notice, type OutputFile } from "../shared/files.js";
import { AFRESH } from "./reuse.js";

const handlebars = Handlebars.create();
const asText = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
handlebars.registerHelper({
  text: (value: unknown) => markdownText(asText(value)),
  cell: (value: unknown) => markdownCell(asText(value)),
  code: (value: unknown) => (asText(value) === "" ? "" : markdownCode(asText(value))),
  cellCode: (value: unknown) => (asText(value) === "" ? "" : markdownCode(asText(value)).replaceAll("|", "\\|")),
  json: (value: unknown) => markdownBlock(JSON.stringify(value, undefined, 2), "json"),
  block: (value: unknown) => markdownBlock(asText(value).replace(/\n$/, ""), "text"),
  join: (values: readonly string[]) => values.join(", "),
});

let compiled: { template: string; render: Handlebars.TemplateDelegate } | undefined;

/** `docs/tools.md`. Throws if the template, which a project may replace, does not run. */
export function emitDocs(model: Model, template: string, reuse = AFRESH): OutputFile {
  const tools = new Map(model.tools.map((tool) => [tool.name, tool]));
  const section = (view: { name: string }, { fn }: Handlebars.HelperOptions): string =>
    reuse.ofEntry(tools.get(view.name)!, "docs", () => fn(view));
  if (compiled?.template !== template)
    compiled = { template, render: handlebars.compile(template, { noEscape: true }) };
  const body = compiled.render(docsView(model), { helpers: { section } });
  return { path: "docs/tools.md", text: `<!-- ${notice()} -->\n${body.trim()}\n` };
}

/** What a template may use. docs/spec.md lists it, so its names are public. */
function docsView({ server, groups, settings, tools, resources, prompts }: Model): object {
  const ungrouped = {
    name: undefined,
    enabled: true,
    requires: [],
    tools: tools.filter((tool) => !tool.group).map(toolView),
  };
  const groupView = ({ name, description, enabled, requires }: Group): object => ({
    name,
    description,
    enabled,
    requires,
    tools: tools.filter((tool) => tool.group?.name === name).map(toolView),
  });
  return {
    server: { name: server.name, title: server.title, version: server.version, instructions: server.instructions },
    groups: [...(ungrouped.tools.length > 0 ? [ungrouped] : []), ...groups.map(groupView)],
    resources: resources.map(({ name, uri, mimeType, description, group, input }) => ({
      name,
      uri,
      mimeType,
      description,
      group: group?.name,
      arguments: fieldRows(input.resolved).map(withNotes),
    })),
    prompts: prompts.map(({ name, description, group, input }) => ({
      name,
      description,
      group: group?.name,
      arguments: fieldRows(input.resolved).map(withNotes),
    })),
    settings: settings.map(({ name, contract, required, env, flag, secret, group }) => ({
      ...withNotes(rowOf(name, Slot.of(contract.resolved), required)),
      env,
      flag: flag && `--${flag}`,
      secret,
      group,
    })),
  };
}

function toolView(tool: Tool): object {
  const { name, title, description = "", hints, deprecated, timeout, input, output } = tool;
  const listed = propertiesOf(tool.listing.inputSchema as SchemaObject);
  const added = [tool.group?.stateful && "session", tool.outputFile && "outputFile"].flatMap((field) =>
    field ? rowOf(field, Slot.of(listed[field]!), false) : [],
  );
  let argumentRows: object[] | undefined;
  let outputRows: object[] | undefined;
  return {
    name,
    anchor: name.toLowerCase().replaceAll(".", ""),
    title,
    description,
    summary: summaryOf(description),
    scopes: tool.scopes,
    aliases: tool.aliases,
    cli: tool.route && routeText(tool.route),
    hints,
    sandbox: tool.policies && policiesInWords(tool.policies),
    deprecated: deprecated === true ? "It may go away." : deprecated,
    timeout:
      typeof timeout === "object" ? `the seconds in ${timeout.field}` : timeout === undefined ? "none" : `${timeout} s`,
    // A section that is reused asks for neither.
    get arguments() {
      return (argumentRows ??= [...fieldRows(input.resolved), ...added].map(withNotes));
    },
    get output() {
      return (outputRows ??=
        output && fieldRows(output.resolved, tool.wrapsOutput ? "result" : undefined).map(withNotes));
    },
    examples: tool.examples.map((example) => ({
      ...example,
      input: example.input ?? {},
      files: Object.entries(example.files ?? {}).map(([path, content]) => ({ path, content })),
      hasOutput: example.output !== undefined,
    })),
  };
}
