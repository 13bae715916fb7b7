// Where a value of one type is not of another. It goes by the data, so `readonly` and the like are no fault.
import { ts } from "ts-morph";

const { TypeFlags, SymbolFlags } = ts;
/** Recursive types may instantiate without end. */
const MAX_DEPTH = 12;

export interface Misfit {
  path: string[];
  /** Absent if the member is. */
  got?: ts.Type;
  wanted: ts.Type;
  /** The member is optional where it is required. */
  mayBeAbsent?: boolean;
  /** The member of an object literal that holds the value. */
  node?: ts.Node;
}

export interface Leniency {
  /** The type was inferred with no context, so `string` may be the right literal, and `unknown` anything. */
  isInferred?: boolean;
  /** In JavaScript, an object may gain members that its type does not show. */
  mayGrow?: (type: ts.Type) => boolean;
  /** A better type for a member than its own, and where it is written. */
  written?: (member: ts.Symbol) => { node: ts.Node; type?: ts.Type } | undefined;
}

export function membersOf(type: ts.Type): readonly ts.Type[] {
  return type.isUnion() ? type.types : [type];
}

/** Whether it is what `result()` returns. */
export function isResult(type: ts.Type): boolean {
  return type.getProperties().some(({ escapedName }) => String(escapedName).startsWith("__@RESULT@"));
}

export function misfitsOf(checker: ts.TypeChecker, value: ts.Type, target: ts.Type, leniency: Leniency): Misfit[] {
  const known = new Map<ts.Type, Map<ts.Type, Misfit[]>>();
  const isObject = (type: ts.Type): boolean =>
    type.isIntersection() ? type.types.every(isObject) : (type.flags & TypeFlags.Object) !== 0;
  const isList = (type: ts.Type): boolean => checker.isArrayType(type) || checker.isTupleType(type);
  const under = (step: string, misfits: Misfit[], node?: ts.Node): Misfit[] =>
    misfits.map((misfit) => ({ ...misfit, path: [step, ...misfit.path], node: misfit.node ?? node }));

  const compare = (given: ts.Type, wanted: ts.Type, depth: number): Misfit[] => {
    const got = given.flags & TypeFlags.Instantiable ? checker.getBaseConstraintOfType(given) : given;
    const goal = wanted.flags & TypeFlags.Instantiable ? checker.getBaseConstraintOfType(wanted) : wanted;
    if (!got || !goal || depth > MAX_DEPTH) return [];
    if (leniency.isInferred ? got.flags & (TypeFlags.Any | TypeFlags.Unknown) : checker.isTypeAssignableTo(got, goal))
      return [];
    // An inferred object is walked even if it passes, since a member that is `any` may be known better.
    if (!isObject(got) && !got.isUnion() && checker.isTypeAssignableTo(got, goal)) return [];
    const earlier = known.get(got) ?? known.set(got, new Map()).get(got)!;
    if (!earlier.has(goal)) earlier.set(goal, []).set(goal, compareOnce(got, goal, depth));
    return earlier.get(goal)!;
  };

  const compareOnce = (got: ts.Type, wanted: ts.Type, depth: number): Misfit[] => {
    const whole = [{ path: [], got, wanted }];
    if (wanted.flags & (TypeFlags.Any | TypeFlags.Unknown)) return [];
    if (got.isUnion()) {
      const inner = got.types.flatMap((member) => compare(member, wanted, depth + 1));
      return inner.some(({ path }) => path.length === 0) ? whole : inner;
    }
    if (!isObject(got)) {
      const isWidened = (member: ts.Type): boolean => checker.getBaseTypeOfLiteralType(member) === got;
      const isNothing = got.flags & TypeFlags.Void && checker.isTypeAssignableTo(checker.getUndefinedType(), wanted);
      return isNothing || (leniency.isInferred && membersOf(wanted).some(isWidened)) ? [] : whole;
    }
    const isAlike = (member: ts.Type): boolean =>
      isObject(member) && isList(member) === isList(got) && isResult(member) === isResult(got);
    const takesAny = (member: ts.Type): boolean => !isAlike(member) && checker.isTypeAssignableTo(got, member);
    if (membersOf(wanted).some(takesAny)) return [];
    const attempts = membersOf(wanted)
      .filter(isAlike)
      .map((member) => compareObjects(got, member, depth + 1));
    // A wrong tag means another case of the union, so the case with the right one is the likely one.
    const cost = (misfits: Misfit[]): number =>
      misfits.reduce((sum, misfit) => sum + (misfit.got && misfit.wanted.flags & TypeFlags.Literal ? 100 : 1), 0);
    const best = attempts.toSorted((a, b) => cost(a) - cost(b))[0];
    return best ?? whole;
  };

  const compareObjects = (got: ts.Type, wanted: ts.Type, depth: number): Misfit[] => {
    if (isResult(got)) {
      const [data, declared] = [got, wanted].map((type) => checker.getTypeOfSymbol(type.getProperty("data")!));
      // With no context, a result that only reports a failure has no data.
      return leniency.isInferred && data!.flags & TypeFlags.Undefined ? [] : compare(data!, declared!, depth);
    }
    if (isList(got)) {
      const [item, declared] = [got, wanted].map((type) => type.getNumberIndexType());
      return item && declared ? under("[]", compare(item, declared, depth)) : [];
    }
    // Functions and the classes of the platform are no data.
    if (
      wanted.getCallSignatures().length > 0 ||
      (wanted.getSymbol()?.flags ?? 0) & (SymbolFlags.Class | SymbolFlags.Variable)
    )
      return checker.isTypeAssignableTo(got, wanted) ? [] : [{ path: [], got, wanted }];
    const compareMember = (member: ts.Symbol, declared: ts.Type): Misfit[] => {
      const written = leniency.written?.(member);
      const type = written?.type ?? checker.getTypeOfSymbol(member);
      return under(member.name, compare(type, declared, depth), written?.node);
    };
    const listed = wanted.getProperties().flatMap((field): Misfit[] => {
      const declared = checker.getTypeOfSymbol(field);
      const member = got.getProperties().find(({ escapedName }) => escapedName === field.escapedName);
      const isNeeded = !(field.flags & SymbolFlags.Optional) && !leniency.mayGrow?.(got);
      const absent = { path: [field.name], wanted: declared };
      if (!member) return isNeeded && !(leniency.isInferred && got.getStringIndexType()) ? [absent] : [];
      if (isNeeded && member.flags & SymbolFlags.Optional) return [{ ...absent, mayBeAbsent: true }];
      return compareMember(member, declared);
    });
    const rest = wanted.getStringIndexType();
    if (!rest) return listed;
    const others = got.getProperties().filter(({ name }) => !wanted.getProperty(name));
    const values = got.getStringIndexType();
    return [
      ...listed,
      ...others.flatMap((member) => compareMember(member, rest)),
      ...(values ? under("*", compare(values, rest, depth)) : []),
    ];
  };

  return compare(value, target, 0);
}
