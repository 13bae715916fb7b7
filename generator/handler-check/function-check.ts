// Holds one function to the type that its spec gives it.
import { didYouMean } from "toolwright/internal/compiler";
import { ts } from "ts-morph";
import {
  eachNode,
  hasContext,
  type Implementation,
  isImplementation,
  isUntyped,
  memberRead,
  returnsOf,
  type Use,
  useOf,
} from "../typescript/functions.js";
import { type Leniency, membersOf, type Misfit, misfitsOf } from "./misfits.js";
import type { Finding } from "./request.js";
import { inWords, pathText } from "./words.js";

/** The checker's codes for a member that a type lacks. */
const NO_SUCH_MEMBER = new Set([2339, 2551, 7053]);
/** And for a value that is used as what it is not, or may not be. */
const WRONG_USE = new Set([2322, 2345, 2349, 2362, 2363, 2488, 2531, 2532, 2533, 2769, 18046, 18047, 18048, 18049]);
/** And for a comparison that can never hold. */
const NEVER_EQUAL = new Set([2367, 2678]);
/** The members of `ctx` that a spec shapes. */
const SHAPED = new Set(["config", "services", "workers", "workspace"]);

export type Fault = Pick<Finding, "path" | "problem" | "rule"> & { node: ts.Node };

export class FunctionCheck {
  readonly #checker: ts.TypeChecker;
  readonly #own: Implementation | undefined;
  readonly #given: { name: string; type: ts.Type }[];

  /** `isGenerated` tells whether a type comes from the specs. */
  constructor(
    private readonly program: ts.Program,
    private readonly value: ts.Node,
    private readonly wanted: ts.Signature,
    private readonly isGenerated: (type: ts.Type) => boolean,
  ) {
    const checker = (this.#checker = program.getTypeChecker());
    this.#own = isImplementation(value) ? value : undefined;
    this.#given = wanted.parameters.map((each) => ({ name: each.name, type: checker.getTypeOfSymbol(each) }));
  }

  faults(): Fault[] {
    const type = this.#checker.getTypeAtLocation(this.value);
    if (type.flags & ts.TypeFlags.Any) return [];
    const signatures = membersOf(type).flatMap((member) => member.getCallSignatures());
    const signature = this.#own ? this.#checker.getSignatureFromDeclaration(this.#own) : signatures.at(-1);
    if (!signature) {
      const problem = `is ${this.#words(type)}, but`;
      return [{ node: this.value, path: [], problem, rule: "needs a function." }];
    }
    return [...this.#parameters(signature), ...this.#untypedReads(), ...this.#typedUses(), ...this.#results(signature)];
  }

  #parameters(signature: ts.Signature): Fault[] {
    return this.#given.flatMap(({ name, type }, index) => {
      const parameter = signature.parameters[index];
      const declaration = parameter?.valueDeclaration;
      const isRest = declaration && ts.isParameter(declaration) && declaration.dotDotDotToken;
      if (!parameter || isRest || (this.#own && isUntyped(this.#checker, this.#own, index))) return [];
      const taken = this.#checker.getTypeOfSymbol(parameter);
      const misfits = misfitsOf(this.#checker, type, taken, {});
      // A setup in JavaScript gives services of no known type.
      const told = misfits.filter(({ got }) => index === 0 || !got || !(got.flags & ts.TypeFlags.Unknown));
      return told.map(({ path: steps, got, wanted, mayBeAbsent }): Fault => {
        const path = [name, ...steps];
        const node = this.#own?.parameters[index] ?? this.value;
        if (got) {
          const problem = `takes ${pathText(path)} as ${this.#words(wanted)}, but`;
          return { node, path, problem, rule: `gives ${this.#words(got)}.` };
        }
        const rule = mayBeAbsent ? "makes it optional." : this.#lacks({ parameter: index, path: steps });
        return { node, path, problem: `needs ${pathText(path)}, but`, rule };
      });
    });
  }

  /** The checker finds nothing wrong with a parameter that has no type, so its members are looked up here. */
  #untypedReads(): Fault[] {
    const own = this.#own;
    if (!own || !own.parameters.some((_, index) => isUntyped(this.#checker, own, index))) return [];
    const faults: Fault[] = [];
    eachNode(own, (node) => {
      const name = memberRead(node);
      const use = name && this.#useOf(node);
      if (!use || !isUntyped(this.#checker, own, use.parameter) || isAssigned(node)) return;
      const holders = this.#typesAt({ ...use, path: use.path.slice(0, -1) });
      if (holders?.length && this.#typesAt(use)?.length === 0) faults.push(this.#unknownMember(name, use));
    });
    return faults;
  }

  /** Of the checker's errors, those that are about a part of a parameter whose type the spec gave. */
  #typedUses(): Fault[] {
    const source = this.value.getSourceFile();
    const errors = this.program.getSemanticDiagnostics(source);
    if (errors.length === 0) return [];
    const nodes = new Map<string, ts.Node>();
    eachNode(source, (node) => nodes.set(`${node.getStart()} ${node.getWidth()}`, node));
    return errors.flatMap(({ code, start, length }): Fault | [] => {
      const node = nodes.get(`${start} ${length}`);
      if (!node) return [];
      if (NO_SUCH_MEMBER.has(code)) return this.#missingMember(memberRead(node) ? node : node.parent) ?? [];
      const subject = NEVER_EQUAL.has(code) ? comparedIn(node) : WRONG_USE.has(code) ? assignedIn(node) : undefined;
      const use = subject && this.#useOf(subject);
      if (!use || use.parameter > 0 || !this.#isFromSpec(0) || this.#isReturned(node)) return [];
      const path = this.#pathOf(use);
      const needed = ts.isExpression(subject) ? this.#checker.getContextualType(subject) : undefined;
      const got = this.#checker.getTypeAtLocation(subject);
      const misuse = NEVER_EQUAL.has(code)
        ? `compares ${pathText(path)} with what it can never be, since`
        : needed && !this.#checker.isTypeAssignableTo(got, needed)
          ? `uses ${pathText(path)} where ${this.#words(needed)} of another type is needed, and`
          : `cannot use ${pathText(path)} in this way, since`;
      const isDistinct = needed && this.#words(needed) !== this.#words(got);
      const problem =
        isDistinct && !NEVER_EQUAL.has(code) ? `uses ${pathText(path)} as ${this.#words(needed)}, but` : misuse;
      return { node, path, problem, rule: `gives ${this.#words(got)}.` };
    });
  }

  #missingMember(read: ts.Node): Fault | undefined {
    const name = memberRead(read);
    if (!name) return undefined;
    const use = this.#useOf(read);
    if (use) return this.#isFromSpec(use.parameter) ? this.#unknownMember(name, use) : undefined;
    // A helper in the same file may take the generated type, and so may a function that a wrapper is given.
    const holder = ts.isBindingElement(read) ? read.parent : (read as ts.AccessExpression).expression;
    const type = this.#checker.getTypeAtLocation(holder);
    const isInput = type === this.#given[0]?.type && this.isGenerated(type);
    return isInput ? this.#unknownMember(name, { parameter: 0, path: [name.text] }) : undefined;
  }

  #unknownMember(node: ts.Node, use: Use): Fault {
    const path = this.#pathOf(use);
    return { node, path, problem: `reads ${pathText(path)}, but`, rule: this.#lacks(use) };
  }

  #lacks({ parameter, path }: Use): string {
    const holder = { parameter, path: path.slice(0, -1) };
    const types = this.#typesAt(holder) ?? [];
    if (this.#typesAt({ parameter, path })?.length) return "has it only in some cases.";
    const isRecord = (type: ts.Type): boolean =>
      (type.flags & (ts.TypeFlags.StructuredType | ts.TypeFlags.NonPrimitive)) !== 0 && !type.getNumberIndexType();
    if (types.length > 0 && !types.some(isRecord))
      return `makes ${pathText(this.#pathOf(holder))} ${[...new Set(types.map((type) => this.#words(type)))].join(" or ")}.`;
    if (path[0] === "workspace" && parameter > 0)
      return "gives it a workspace with no such member. One that is read-only cannot write.";
    const names = types.flatMap((type) => type.getProperties().map(({ name }) => name));
    return `has no such field.${didYouMean(path.at(-1)!, names)}`;
  }

  #results(signature: ts.Signature): Fault[] {
    const checker = this.#checker;
    const awaited = (type: ts.Type): ts.Type => checker.getAwaitedType(type) ?? type;
    const wanted = awaited(this.wanted.getReturnType());
    if (wanted.flags & (ts.TypeFlags.Unknown | ts.TypeFlags.Any)) return [];
    const own = this.#own;
    const isScript = (this.value.flags & ts.NodeFlags.JavaScriptFile) !== 0;
    const isInferred = isScript || !own || !(own.type || hasContext(checker, own));
    const check = (node: ts.Node, type: ts.Type): Fault[] => {
      const isHere = (inner: ts.Node | undefined): inner is ts.Node =>
        !!inner && node !== own && !!ts.findAncestor(inner, (each) => each === node);
      const leniency: Leniency = {
        isInferred,
        mayGrow: (object) => isScript && !isHere(object.getSymbol()?.valueDeclaration),
        written: ({ valueDeclaration: member }) =>
          isHere(member) && ts.isObjectLiteralElement(member)
            ? { node: member, type: this.#exactType(member) }
            : undefined,
      };
      return misfitsOf(checker, awaited(type), wanted, leniency).map((misfit) => this.#wrongResult(node, misfit));
    };
    const returned = own && !own.asteriskToken ? returnsOf(own) : [];
    const faults = returned.flatMap((node) =>
      check(node, ts.isReturnStatement(node) ? checker.getUndefinedType() : checker.getTypeAtLocation(node)),
    );
    // The signature also tells of a way out with no `return`, and of a declared type that allows too much.
    const last = own?.body && ts.isBlock(own.body) ? own.body.statements.at(-1) : undefined;
    const onlyThrows = returned.length === 0 && last !== undefined && ts.isThrowStatement(last);
    return faults.length > 0 || onlyThrows
      ? faults
      : check(own?.type ?? own?.name ?? this.value, signature.getReturnType());
  }

  /** With no context a literal is widened, and a part of a parameter with no type is `any`. */
  #exactType(member: ts.ObjectLiteralElement): ts.Type | undefined {
    const value = ts.isPropertyAssignment(member) ? member.initializer : member;
    if (ts.isLiteralExpression(value)) return this.#checker.getTypeAtLocation(value);
    const use = this.#useOf(value);
    const types = use && isUntyped(this.#checker, this.#own!, use.parameter) ? this.#typesAt(use) : undefined;
    return types?.length === 1 ? types[0] : undefined;
  }

  #wrongResult(returned: ts.Node, { path: steps, got, wanted, mayBeAbsent, node = returned }: Misfit): Fault {
    const path = ["output", ...steps];
    if (!got)
      return {
        node,
        path,
        problem: `${mayBeAbsent ? "may return" : "returns"} no ${pathText(path)}, but`,
        rule: "requires it.",
      };
    const baseOf = (type: ts.Type): ts.Type => this.#checker.getBaseTypeOfLiteralType(type);
    const isWrongChoice = membersOf(wanted).some((choice) => baseOf(choice) === baseOf(got));
    const problem = `returns ${this.#words(isWrongChoice ? got : baseOf(got))}${steps.length > 0 ? ` as ${pathText(path)}` : ""}, but`;
    const isOptional = steps.length > 0 && membersOf(wanted).some(({ flags }) => flags & ts.TypeFlags.Undefined);
    return {
      node,
      path,
      problem,
      rule: `wants ${this.#words(wanted).replace(isOptional ? / or nothing/ : /$^/, "")}.`,
    };
  }

  /** Each type that a part may have, but for null and undefined. Undefined if it may be anything. */
  #typesAt({ parameter, path }: Use): ts.Type[] | undefined {
    const checker = this.#checker;
    const cases = (type: ts.Type): readonly ts.Type[] =>
      type.flags & ts.TypeFlags.Unknown ? [type] : membersOf(type.getNonNullableType());
    let types = [...cases(this.#given[parameter]!.type)];
    for (const step of path) {
      if (types.some(({ flags }) => flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown))) return undefined;
      types = types.flatMap((type) => {
        const member = checker.getPropertyOfType(checker.getApparentType(type), step);
        const inner = member
          ? checker.getTypeOfSymbol(member)
          : step === "[]"
            ? type.getNumberIndexType()
            : type.getStringIndexType();
        return inner ? cases(inner) : [];
      });
    }
    return types;
  }

  #useOf(node: ts.Node): Use | undefined {
    const use = this.#own && useOf(this.#checker, this.#own, node);
    if (!use || use.parameter >= this.#given.length) return undefined;
    return use.parameter === 0 || (SHAPED.has(use.path[0]!) && use.path.length === 2) ? use : undefined;
  }

  /** If the parameter has a type of the author's own, an error against that type is no matter of the spec. */
  #isFromSpec(index: number): boolean {
    const type = this.#checker.getTypeAtLocation(this.#own!.parameters[index]!);
    return (
      type === this.#given[index]!.type || this.isGenerated(type) || (index > 0 && !this.#own!.parameters[index]!.type)
    );
  }

  /** A member of a returned literal is held to the output, and reported there. */
  #isReturned(node: ts.Node): boolean {
    let outer = node;
    const literals = [ts.isObjectLiteralElement, ts.isObjectLiteralExpression, ts.isArrayLiteralExpression];
    while (literals.some((is) => is(outer.parent))) outer = outer.parent;
    return returnsOf(this.#own!).includes(outer);
  }

  #pathOf({ parameter, path }: Use): string[] {
    return [this.#given[parameter]!.name, ...path];
  }

  #words(type: ts.Type): string {
    return inWords(this.#checker, type);
  }
}

function isAssigned(node: ts.Node): boolean {
  return (
    ts.isBinaryExpression(node.parent) &&
    node.parent.left === node &&
    node.parent.operatorToken.kind === ts.SyntaxKind.EqualsToken
  );
}

/** The checker points at the name that a wrong value is given to. */
function assignedIn(node: ts.Node): ts.Node | undefined {
  const { parent } = node;
  const isName = (ts.isVariableDeclaration(parent) || ts.isPropertyAssignment(parent)) && parent.name === node;
  if (isName) return parent.initializer;
  if (isAssigned(node)) return (parent as ts.BinaryExpression).right;
  return ts.isPropertyAccessExpression(parent) && parent.name === node ? parent : node;
}

function comparedIn(node: ts.Node): ts.Node | undefined {
  if (ts.isCaseClause(node.parent)) return node.parent.parent.parent.expression;
  return ts.isBinaryExpression(node) ? (ts.isLiteralExpression(node.left) ? node.right : node.left) : undefined;
}
