import { result } from "toolwright/runtime";
import type { ClosDescribeHandler, LispClass, LispGenericFunction, LispMethod } from "../../generated/types.js";
import { askImage } from "./live/image.js";
import { closText } from "./lookups/clos-text.js";
import { type Located, Locator, type Origin } from "./lookups/locate.js";
import { type Lookup, whyNotFound } from "./lookups/symbols.js";

type Unlocated<Described> = Omit<Described, keyof Located | "methods"> & { origin: Origin };
type Owner<Described> = Unlocated<Described> & { methods: Unlocated<LispMethod>[] };

interface Answer extends Lookup {
  generic_functions: Owner<LispGenericFunction>[];
  class: Owner<LispClass> | null;
}

const closDescribe: ClosDescribeHandler = async (input, ctx) => {
  const {
    generic_functions: functions,
    class: found,
    namesakes,
    ...lookup
  } = await askImage<Answer>(ctx, "clos", input);
  const locator = new Locator(ctx);
  const generic_functions: LispGenericFunction[] = [];
  for (const each of functions) generic_functions.push(await locateOwner(each, locator));
  const described = found && (await locateOwner(found, locator));

  const notes = whyNotFound(lookup, namesakes);
  if (lookup.resolved_symbol && !described && functions.length === 0)
    notes.push(`${lookup.resolved_symbol} names no class and no generic function. Try code-describe.`);
  const all = [...generic_functions, ...(described ? [described] : [])].flatMap((each) => [each, ...each.methods]);
  if (all.some(({ stale }) => stale)) notes.push("Call load-system to get addresses in the files that have changed.");
  const data = { ...lookup, limit: input.limit, notes, generic_functions, class: described };
  return result({ content: closText(data), data });
};
export default closDescribe;

async function locateOwner<Described extends { name: string; origin: Origin; methods: Unlocated<LispMethod>[] }>(
  { origin, methods: unlocated, ...described }: Described,
  locator: Locator,
): Promise<Omit<Described, "origin" | "methods"> & Located & { methods: LispMethod[] }> {
  const methods: LispMethod[] = [];
  for (const method of unlocated) methods.push(await locateMethod(method, locator));
  return { ...described, ...(await locator.locate(origin, described.name)), methods };
}

async function locateMethod({ origin, ...method }: Unlocated<LispMethod>, locator: Locator): Promise<LispMethod> {
  const identity = [method.generic_function, ...method.qualifiers, `(${method.specializers.join(" ")})`].join(" ");
  const located = await locator.locate(origin, identity);
  const edit_unit = located.form_type === null || located.form_type === "defmethod" ? undefined : located.form_type;
  return { ...method, ...located, edit_unit };
}
