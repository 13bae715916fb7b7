// Changes to Ajv's code, so that no value costs much more to check than to parse.
import type { Ajv2020, CodeKeywordDefinition, KeywordCxt } from "ajv/dist/2020.js";
import { hasDuplicates, isAmong, MAX_VIOLATIONS, type SchemaObject } from "toolwright/internal/compiler";
import { loadAjv } from "../shared/ajv.js";
import { SAME_VALUE } from "./definitions.js";
import { eachSubschema, someSchema } from "./subschemas.js";

/** Ajv compares a value with each in turn. */
const LONGEST_PLAIN_ENUM = 16;

export function useLinearKeywords(ajv: Ajv2020): Ajv2020 {
  const { _ } = loadAjv();
  const replace = (keyword: string, code: (context: KeywordCxt, own: () => void) => void): void => {
    // In its own place, so that violations keep their order.
    const rule = ajv.RULES.all[keyword] as { definition: CodeKeywordDefinition };
    const { definition } = rule;
    rule.definition = { ...definition, code: (context) => code(context, () => definition.code(context)) };
  };
  replace("uniqueItems", (context) => {
    if (!context.schema) return;
    const check = context.gen.scopeValue("func", {
      ref: hasDuplicates,
      code: _`require("toolwright/checks").hasDuplicates`,
    });
    context.setParams({ i: 0, j: 0 });
    context.fail(_`${check}(${context.data})`);
  });
  replace("enum", (context, own) => {
    if ((context.schema as unknown[]).length <= LONGEST_PLAIN_ENUM) return own();
    const check = context.gen.scopeValue("func", { ref: isAmong, code: _`require("toolwright/checks").isAmong` });
    context.pass(_`${check}(${context.schemaCode}, ${context.data})`);
  });
  return ajv;
}

/** Ajv puts all of an author's text in such literals. */
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const PLACES = [
  String.raw`(?<record>const err\d+ = )`,
  String.raw`(?<count>\}errors\+\+;)`,
  String.raw`vErrors\.length = (?<kept>_errs\d+);`,
  String.raw`vErrors = vErrors === null \? (?<inner>[\w.]+) : vErrors\.concat\([\w.]+\);errors = vErrors\.length;`,
  String.raw`function (?<name>validate\d+)\(`,
];
const TOKENS = new RegExp([STRING, ...PLACES].join("|"), "g");

/** Ajv records every violation, and copies the list at each reference. This code records only the first ones. */
export function linearCode(code: string, schema: SchemaObject): string {
  const remembers = mayRevisit(schema);
  let joins = false;
  const linear = code.replace(TOKENS, (token, record, count, kept, inner, name) => {
    if (record) return `if(errors < ${MAX_VIOLATIONS}){${token}`;
    if (count) return `}${token}`;
    if (kept) return `if(vErrors.length > ${kept}){${token}}`;
    joins ||= inner !== undefined;
    if (inner) return `errors += ${inner}.length;vErrors = joinViolations(vErrors, ${inner});`;
    if (!name || !remembers) return token;
    return `function ${name}(data, context){return once(${name}, ${name}Body, data, context);}function ${name}Body(`;
  });
  return [
    linear,
    joins ? 'const { joinViolations } = require("toolwright/checks");' : "",
    remembers ? 'const once = require("toolwright/checks").remembering();' : "",
  ].join("");
}

/** Whether two parts of the schema can follow references into the same part of a value. */
function mayRevisit(root: SchemaObject): boolean {
  const refers = (schema: SchemaObject): boolean => someSchema(schema, (node) => "$ref" in node);
  return (
    refers(root) &&
    someSchema(root, (node) => {
      let [ways, hasParts] = [Number("$ref" in node), false];
      eachSubschema(node, (inner, keyword) => {
        if (keyword === "$defs" || !refers(inner)) return;
        if (SAME_VALUE.has(keyword) || keyword === "contains" || keyword === "patternProperties") ways++;
        else hasParts = true;
      });
      return ways + Number(hasParts) > 1;
    })
  );
}
