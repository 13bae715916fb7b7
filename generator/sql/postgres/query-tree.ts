// Reads the tree that PostgreSQL prints under `debug_print_rewritten`, in which names are resolved and views expanded.

/** `<>` is nothing, and a list of numbers starts with a letter that says of which kind. */
export type Value = string | Node | Value[] | undefined;

export class Node {
  readonly fields = new Map<string, Value>();

  constructor(readonly tag: string) {}

  text(field: string): string | undefined {
    const value = this.fields.get(field);
    return typeof value === "string" ? value : undefined;
  }

  number(field: string): number {
    return Number(this.text(field) ?? 0);
  }

  node(field: string): Node | undefined {
    const value = this.fields.get(field);
    return value instanceof Node ? value : undefined;
  }

  list(field: string): Value[] {
    const value = this.fields.get(field);
    return Array.isArray(value) ? value : [];
  }

  /** A place that holds no node is kept, since lists are indexed. */
  nodes(field: string): (Node | undefined)[] {
    return this.list(field).map((item) => (item instanceof Node ? item : undefined));
  }
}

export function parseTree(printed: string): Value {
  const tokens = printed.match(/[(){}]|(?:\\[^]|[^\s(){}\\])+/g) ?? [];
  let next = 0;
  const isInside = (closing: string): boolean => next < tokens.length && tokens[next] !== closing;
  const read = (): Value => {
    const token = tokens[next++];
    if (token !== "(" && token !== "{") return token === "<>" ? undefined : token;
    const value = token === "(" ? [] : new Node(tokens[next++]!);
    if (Array.isArray(value)) while (isInside(")")) (value as Value[]).push(read());
    else {
      while (isInside("}")) {
        // The bytes of a constant follow its length, and are skipped.
        const field = tokens[next++]!;
        if (field.startsWith(":")) value.fields.set(field.slice(1), read());
      }
    }
    next++;
    return value;
  };
  return read();
}
