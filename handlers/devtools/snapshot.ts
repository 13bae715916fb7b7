// The accessibility tree as indented lines, each with a reference that works as a selector.
import { withElement } from "./elements.js";
import { type Frame, isGoneFrame } from "./frame.js";
import { shortened } from "./shortened.js";
import type { Tab } from "./tab.js";
import type { Patience } from "./waiting.js";

interface Value {
  value?: string | number | boolean;
}

interface AxNode {
  nodeId: string;
  ignored: boolean;
  role?: Value;
  name?: Value;
  value?: Value;
  properties?: { name: string; value: Value }[];
  childIds?: string[];
  backendDOMNodeId?: number;
}

interface Entry {
  role: string;
  name: string;
  details: string[];
  reference?: string;
  children: Entry[];
}

const OMITTED_ROLES = new Set(["InlineTextBox", "LineBreak", "ListMarker"]);
/** With no name, these only hold other nodes. */
const WRAPPER_ROLES = /^(generic|none|RootWebArea|LabelText|MenuListPopup|rowgroup|Layout\w+)$/;
const FLAGS = new Set(["checked", "pressed", "selected", "expanded", "disabled", "required", "readonly", "focused"]);
const MOST_VALUE_CHARACTERS = 200;

export async function snapshot(tab: Tab, selector: string | undefined, patience: Patience): Promise<string> {
  const entries = selector
    ? await withElement(tab, selector, { ...patience, mustShow: false }, async ({ frame, objectId }) => {
        const { node } = await frame.send<{ node: { backendNodeId: number } }>("DOM.describeNode", { objectId });
        return readFrame(tab, frame, node.backendNodeId);
      })
    : await readFrame(tab, tab.main);
  const { url, title } = await tab.info();
  return [`page ${JSON.stringify(title)} ${url}`, ...entries.flatMap((entry) => linesOf(entry, ""))].join("\n");
}

async function readFrame(tab: Tab, frame: Frame, rootId?: number): Promise<Entry[]> {
  const { nodes } = await frame.send<{ nodes: AxNode[] }>("Accessibility.getFullAXTree", { frameId: frame.id });
  const byId = new Map(nodes.map((node) => [node.nodeId, node]));

  const read = async (node: AxNode | undefined): Promise<Entry[]> => {
    const role = String(node?.role?.value ?? "none");
    if (!node || OMITTED_ROLES.has(role)) return [];
    const backendNodeId = node.backendDOMNodeId;
    const editable = propertyOf(node, "editable");
    const isField = editable !== undefined && propertyOf(node, "focusable") === true;
    const readChildren = async (): Promise<Entry[]> => {
      if (role.startsWith("Iframe") && backendNodeId) return readChildFrame(tab, frame, backendNodeId);
      // A field's text is its value.
      return isField ? [] : (await Promise.all((node.childIds ?? []).map((id) => read(byId.get(id))))).flat();
    };
    const name = role === "RootWebArea" ? "" : tidy(node.name);
    const isControl = role === "generic" && propertyOf(node, "focusable") === true;
    if (node.ignored || (!name && !isControl && WRAPPER_ROLES.test(role))) return readChildren();
    if (role === "StaticText" && !name) return [];
    const reference = backendNodeId ? tab.references.nameOf({ frame, backendNodeId }) : undefined;
    const shownRole = role === "StaticText" ? "text" : isField && isControl ? "editable" : role.toLowerCase();
    return [folded({ role: shownRole, name, details: detailsOf(node), reference, children: await readChildren() })];
  };
  if (rootId === undefined) return read(nodes[0]);
  return read(nodes.find((node) => node.backendDOMNodeId === rootId) ?? (await wrapperOf(frame, rootId, byId)));
}

/** The tree leaves out an element that only holds others, so its nodes are found by way of the DOM. */
async function wrapperOf(frame: Frame, backendNodeId: number, byId: Map<string, AxNode>): Promise<AxNode> {
  type DomNode = { backendNodeId: number; children?: DomNode[]; shadowRoots?: DomNode[] };
  const { node } = await frame.send<{ node: DomNode }>("DOM.describeNode", { backendNodeId, depth: -1, pierce: true });
  const idOf = new Map(Array.from(byId.values(), (each) => [each.backendDOMNodeId, each.nodeId]));
  const topmost = ({ backendNodeId: id, children = [], shadowRoots = [] }: DomNode): string[] =>
    idOf.has(id) ? [idOf.get(id)!] : [...shadowRoots, ...children].flatMap(topmost);
  return { nodeId: "", ignored: true, childIds: topmost(node) };
}

async function readChildFrame(tab: Tab, parent: Frame, backendNodeId: number): Promise<Entry[]> {
  try {
    const frame = await parent.child({ backendNodeId });
    return frame ? await readFrame(tab, frame) : [];
  } catch (error) {
    if (!isGoneFrame(error, parent)) throw error;
    return [];
  }
}

/** Text that repeats its parent's name is dropped, and lone text becomes the name. */
function folded(entry: Entry): Entry {
  const { name, children } = entry;
  if (children.length === 0 || children.some(({ role }) => role !== "text")) return entry;
  const squeeze = (text: string): string => text.replaceAll(" ", "");
  if (squeeze(children.map((child) => child.name).join("")) === squeeze(name)) return { ...entry, children: [] };
  return !name && children.length === 1 ? { ...entry, name: children[0]!.name, children: [] } : entry;
}

function detailsOf(node: AxNode): string[] {
  const details: string[] = [];
  const value = tidy(node.value);
  if (value) details.push(`value=${JSON.stringify(shortened(value, MOST_VALUE_CHARACTERS))}`);
  for (const { name, value: state } of node.properties ?? []) {
    const shown = String(state.value);
    if (FLAGS.has(name) && shown !== "false") details.push(shown === "true" ? name : `${name}=${shown}`);
    if (name === "expanded" && shown === "false") details.push("collapsed");
    if (name === "invalid" && shown !== "false") details.push(name);
    if (name === "level" && node.role?.value === "heading") details.push(`level=${shown}`);
    if (name === "url" && node.role?.value === "link") details.push(`url=${shortened(shown, MOST_VALUE_CHARACTERS)}`);
  }
  return details;
}

function linesOf({ role, name, details, reference, children }: Entry, indent: string): string[] {
  const line = [reference, role, name && JSON.stringify(name), ...details].filter(Boolean).join(" ");
  return [indent + line, ...children.flatMap((child) => linesOf(child, `${indent}  `))];
}

function propertyOf(node: AxNode, name: string): Value["value"] {
  return node.properties?.find((property) => property.name === name)?.value.value;
}

function tidy(value: Value | undefined): string {
  return String(value?.value ?? "")
    .replace(/\s+/g, " ")
    .trim();
}
