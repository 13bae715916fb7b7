// The type of `#standalone/NAME`, which the package's build makes from each `NAME.standalone.ts` in runtime/.

/** Gives the path of the program's file. */
export default function programFile(): Promise<string>;
