export function isLispFile(file: string): boolean {
  return /\.(lisp|asd|ros|cl|lsp)$/i.test(file);
}
