/** The source of a function that needs nothing outside itself. `signature` exists only as a type. */
export type PageFunction<Signature> = string & { readonly signature?: Signature };
