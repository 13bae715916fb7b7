import path from "node:path";
import { getOwn, isObject } from "toolwright/internal/compiler";
import type { Place, SourceFile } from "./source-file.js";

export type Step = string | number;

/** One YAML document. Places are found only when they are asked for, since a sound spec needs none. */
export interface Origin {
  readonly file: SourceFile;
  /** The paths that have an error at or under them. */
  readonly broken: Set<string>;
  /** The place of the value or its key, or failing that of the nearest thing around it. */
  find(steps: readonly Step[], wantsKey: boolean): Place;
}

type Member<T, Key> = T extends readonly unknown[] ? never : Key extends keyof T ? T[Key] : never;
type Keys<T> = T extends readonly unknown[] | string | number | boolean ? never : keyof T & string;
export type Item<T> = T extends readonly (infer Element)[] ? Element : never;
/** The long form of a value that also has a short one. */
export type Mapping<T> = Exclude<T, string | number | boolean | null | readonly unknown[]>;

/** A value of a spec that knows where it was written. */
export class Located<T = unknown> {
  constructor(
    readonly value: T,
    readonly origin: Origin,
    private readonly parent?: Located,
    readonly step: Step = "",
    private readonly pointsAtKey = false,
  ) {}

  get place(): Place {
    return this.origin.find(this.steps, this.pointsAtKey);
  }

  /** The same value, reported at its key. */
  get key(): Located<T> {
    return new Located(this.value, this.origin, this.parent, this.step, true);
  }

  /** Whether an error was reported here or further in. Checks that would only echo it are skipped. */
  get isBroken(): boolean {
    return this.origin.broken.size > 0 && this.origin.broken.has(JSON.stringify(this.steps));
  }

  /** The scalar as it is spelled in the file. */
  get spelling(): string {
    const { source = "", column, length } = this.origin.find(this.steps, false);
    return source.slice(column - 1, column - 1 + length);
  }

  /** A member that is present. */
  get<Key extends Keys<T>>(key: Key): Located<Exclude<Member<T, Key>, undefined>> | undefined {
    const member = this.at(key);
    return member.value === undefined ? undefined : (member as Located<never>);
  }

  /** Any member, present or not. */
  at(...steps: readonly Step[]): Located {
    return steps.reduce<Located>(
      (holder, step) => new Located(getOwn(holder.value, String(step)), this.origin, holder, step),
      this,
    );
  }

  entries(): [name: string, member: Located<Exclude<Member<T, Keys<T>>, undefined>>][] {
    return isObject(this.value) ? Object.keys(this.value).map((name) => [name, this.at(name) as Located<never>]) : [];
  }

  /** Items that were dropped for an error are skipped. */
  items(): Located<Item<T>>[] {
    const all = Array.isArray(this.value) ? this.value.map((_, index) => this.at(index) as Located<never>) : [];
    return all.filter((item) => item.value !== undefined);
  }

  /** A path written here, which is relative to this file. */
  resolve(file: string): string {
    return path.resolve(path.dirname(this.origin.file.path), file.replaceAll("\\", "/"));
  }

  /** Where a value was written is no part of a model's data. */
  toJSON(): undefined {}

  markBroken(): void {
    this.origin.broken.add(JSON.stringify(this.steps));
    this.parent?.markBroken();
  }

  get steps(): string[] {
    return this.parent ? [...this.parent.steps, String(this.step)] : [];
  }
}
