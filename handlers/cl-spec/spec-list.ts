import { result } from "toolwright/runtime";
import type { SpecListHandler, SpecListing } from "../../generated/types.js";
import { askImage } from "../lisp/live/image.js";
import { counted, indent, joinLines } from "../lisp/wording.js";
import { withLibrary } from "./library.js";
import { obstacleText, propertyText } from "./wording.js";

const specList: SpecListHandler = async (input, ctx) => {
  const data = await withLibrary(ctx, () => askImage<Partial<SpecListing>>(ctx, "spec-list", input));
  return result({ content: obstacleText(data) ?? listingText(data), data });
};
export default specList;

function listingText({ counts, specs = [], properties = [], function_specs = [], ...listing }: SpecListing): string {
  const totals = Object.entries(counts ?? {}).filter(([, total]) => total !== null);
  return joinLines(
    totals.map(([kind, total]) => `${kind}: ${total}`).join(", "),
    ...specs.map(({ qualified }) => `Spec ${qualified}`),
    ...properties.map(propertyText),
    ...function_specs.map((contract) =>
      joinLines(
        `Contract ${contract.name.qualified} (${contract.parameters.join(" ")}): ` +
          `${counted(contract.precondition_count, "precondition")}, ${counted(contract.postcondition_count, "postcondition")}` +
          (contract.returns_specified ? ", a return spec" : ""),
        indent(contract.documentation ?? ""),
      ),
    ),
    listing.truncated && `Only ${listing.limit} of each kind are shown. Raise limit, or give package or tag.`,
    ...(listing.notes ?? []),
  );
}
