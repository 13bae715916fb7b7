// A schema with a discriminator stands for any of its subtypes, except where one of them extends it.
import { type ApiDocument, listOf, objectOf, type Target, textOf } from "./document.js";

interface Family {
  /** What the subtypes extend. */
  base: Target;
  /** What any other reference means. */
  union: Target;
}

export class Subtypes {
  /** By the schema that they extend: each subtype, and its reference to that schema. */
  readonly #children = new Map<unknown, { child: Target; link: unknown }[]>();
  readonly #families = new Map<unknown, Family | undefined>();
  /** The references that lead elsewhere than the document says. */
  readonly #links = new Map<unknown, Target>();
  readonly #known = new Set<unknown>();

  constructor(private readonly document: ApiDocument) {
    for (const target of document.namedSchemas.values()) this.#register(target);
  }

  /** As the document's own, but a reference to a base leads to its union. */
  targetOf(node: unknown): Target | undefined {
    const target = this.document.targetOf(node);
    // Gathering a family adds its links.
    const family = target && this.#familyOf(target);
    return this.#links.get(node) ?? family?.union ?? target;
  }

  #register(child: Target): void {
    if (this.#known.has(child.value)) return;
    this.#known.add(child.value);
    for (const link of listOf(objectOf(child.value).allOf)) {
      const parent = this.document.targetIfAny(link)?.value;
      if (parent === undefined) continue;
      if (!this.#children.has(parent)) this.#children.set(parent, []);
      this.#children.get(parent)!.push({ child, link });
    }
  }

  #familyOf(target: Target): Family | undefined {
    if (objectOf(target.value).discriminator === undefined) return undefined;
    if (!this.#families.has(target.value)) this.#families.set(target.value, this.#gather(target));
    return this.#families.get(target.value);
  }

  #gather(target: Target): Family | undefined {
    const { discriminator, oneOf, anyOf, ...own } = objectOf(target.value);
    const property = textOf(objectOf(discriminator).propertyName ?? discriminator);
    const mapped = Object.entries(objectOf(objectOf(discriminator).mapping)).flatMap(([tag, reference]) => {
      const subtype = this.document.schemaAt(String(reference), discriminator);
      return subtype ? { tag, subtype } : [];
    });
    const branches = listOf(oneOf ?? anyOf).map((branch) => this.document.targetIfAny(branch));
    if (property === undefined || "$ref" in own || branches.includes(undefined)) return undefined;
    const stated = [...(branches as Target[]), ...mapped.map(({ subtype }) => subtype)];
    for (const subtype of stated) this.#register(subtype);

    const descendants = new Map([[target.value, target]]);
    for (const value of descendants.keys())
      for (const { child } of this.#children.get(value) ?? []) descendants.set(child.value, child);
    const isExtended =
      descendants.size > 1 && (branches.length === 0 || stated.some(({ value }) => descendants.has(value)));
    // A subtype may repeat the mapping of its base, and is none of its siblings.
    if (!isExtended && (mapped.length === 0 || (branches.length === 0 && own.allOf))) return undefined;

    const base = { value: own, steps: [...target.steps.slice(0, -1), `${target.steps.at(-1)}Base`] };
    if (isExtended) for (const { link } of this.#children.get(target.value)!) this.#links.set(link, base);
    // A base with a mapping is taken to be abstract, unless that names it.
    const implied = [...descendants.values()].slice(mapped.length > 0 ? 1 : 0);
    const members = new Map([...stated, ...(branches.length > 0 ? [] : implied)].map((each) => [each.value, each]));
    const allowed = this.#choicesOf(own, property);
    const union = Array.from(members.values(), (member) => {
      const { value, steps } = member;
      const reference = {};
      this.#links.set(reference, value === target.value ? base : member);
      const tags = mapped.filter(({ subtype }) => subtype.value === value).map(({ tag }) => tag);
      const name =
        textOf(objectOf(value)["x-discriminator-value"] ?? objectOf(value)["x-ms-discriminator-value"]) ??
        steps.at(-1)!;
      const byName = allowed?.filter((choice) => String(choice).toLowerCase() === name.toLowerCase()) ?? [name];
      const choices = tags.length > 0 ? tags : byName;
      const isTagged = value !== target.value && this.#choicesOf(value, property) !== undefined;
      if (isTagged || choices.length === 0) return reference;
      return { allOf: [reference], properties: { [property]: { enum: choices } } };
    });
    // Where no subtype inherits the base's own keywords, they stand beside the union.
    const beside = isExtended ? { description: own.description, nullable: own.nullable } : own;
    return { base, union: { value: { ...beside, anyOf: union }, steps: target.steps } };
  }

  /** The values that a schema itself, and none that it extends, lets the property have. */
  #choicesOf(schema: unknown, property: string): unknown[] | undefined {
    for (const part of [schema, ...listOf(objectOf(schema).allOf)]) {
      const written = objectOf(objectOf(part).properties)[property];
      const keywords = objectOf(this.document.targetIfAny(written)?.value ?? written);
      if ("const" in keywords) return [keywords.const];
      if (Array.isArray(keywords.enum)) return keywords.enum;
    }
    return undefined;
  }
}
