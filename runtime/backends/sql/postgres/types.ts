// PostgreSQL's types, as far as the form of their values differs. The compiler reads them the same way.
export type PostgresType =
  | { form: "array"; name: string; of: PostgresType }
  | { form: "enum"; name: string; labels: string[] }
  | { form: ScalarForm; name: string };

export type ScalarForm = (typeof BUILT_IN)[keyof typeof BUILT_IN][0];

/** By OID. These never change. */
const BUILT_IN = {
  16: ["boolean", "boolean"],
  17: ["bytes", "bytea"],
  20: ["bigint", "bigint"],
  21: ["integer", "smallint"],
  23: ["integer", "integer"],
  25: ["text", "text"],
  26: ["integer", "oid"],
  114: ["json", "json"],
  700: ["float", "real"],
  701: ["float", "double precision"],
  1043: ["text", "character varying"],
  1082: ["date", "date"],
  1114: ["timestamp", "timestamp"],
  1184: ["instant", "timestamptz"],
  1186: ["interval", "interval"],
  1700: ["decimal", "numeric"],
  2950: ["uuid", "uuid"],
  3802: ["json", "jsonb"],
} as const;

/** Its one row is a `TypeRow`, as JSON. */
export const TYPE_QUERY = `select pg_catalog.json_build_object(
  'name', pg_catalog.format_type(oid, null),
  'base', nullif(typbasetype, 0)::int8,
  'element', case when typinput = 'pg_catalog.array_in'::regproc and typdelim = ',' then typelem::int8 end,
  'labels', (select pg_catalog.json_agg(enumlabel order by enumsortorder) from pg_catalog.pg_enum where enumtypid = t.oid)
)::text from pg_catalog.pg_type t where oid = $1`;

interface TypeRow {
  name: string;
  base: number | null;
  element: number | null;
  labels: string[] | null;
}

export class PostgresTypes {
  readonly #known = new Map<number, PostgresType>(
    Object.entries(BUILT_IN).map(([oid, [form, name]]) => [Number(oid), { form, name }]),
  );

  /** `lookUp` runs `TYPE_QUERY`. */
  constructor(private readonly lookUp: (oid: number) => Promise<string>) {}

  /** One after the other, since a connection takes one query at a time. */
  async of(oids: readonly number[]): Promise<PostgresType[]> {
    const types: PostgresType[] = [];
    for (const oid of oids) types.push(this.#known.get(oid) ?? (await this.#learn(oid)));
    return types;
  }

  async #learn(oid: number): Promise<PostgresType> {
    const { name, base, element, labels } = JSON.parse(await this.lookUp(oid)) as TypeRow;
    const inner = base ?? element;
    const [of] = inner === null ? [] : await this.of([inner]);
    const own: PostgresType = labels ? { form: "enum", name, labels } : { form: "text", name };
    const type: PostgresType = !of ? own : base === null ? { form: "array", name, of } : of;
    this.#known.set(oid, type);
    return type;
  }
}
