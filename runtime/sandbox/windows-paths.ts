// Paths that Windows reads as something other than a local file of that name. They are refused before any lookup.
import path from "node:path";
import { ToolError } from "../contract/errors.js";

const NAME_FAULTS: [RegExp, string][] = [
  [/:/, 'holds ":", which names a stream within a file'],
  [/^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9\xb9\xb2\xb3]) *(\.|$)/i, "is the name of a device"],
  // Node would take it as it is, and so check another file than the one that a program opens.
  [/[. ]$/, "ends in a dot or a space, which programs drop"],
  [/[<>"|?*]|[^ -\uffff]/, "holds a character that no name may have"],
];

/** Whether it is a device, or on another share than these folders. Looking there would sign the user in to its host. */
export function isRemote(absolute: string, folders: readonly string[]): boolean {
  if (process.platform !== "win32") return false;
  const volume = volumeOf(absolute);
  return volume.startsWith("\\\\") && !folders.some((folder) => volumeOf(folder) === volume);
}

export function checkNames(absolute: string, given: string): void {
  if (process.platform !== "win32") return;
  const plain = withoutPrefix(absolute);
  for (const name of plain.slice(path.parse(plain).root.length).split(path.sep)) {
    const [, fault] = NAME_FAULTS.find(([pattern]) => pattern.test(name)) ?? [];
    if (fault) throw new ToolError(`"${given}" cannot be a file on Windows: "${name}" ${fault}.`, { code: "bad-path" });
  }
}

function volumeOf(absolute: string): string {
  return path.parse(path.resolve(withoutPrefix(absolute))).root.toLowerCase();
}

/** `\\?\C:\a` is `C:\a`, and `\\?\UNC\host\share` is `\\host\share`. */
function withoutPrefix(absolute: string): string {
  return absolute.replace(/^\\\\[?.]\\(?=[a-z]:\\)/i, "").replace(/^\\\\[?.]\\UNC\\/i, "\\\\");
}
