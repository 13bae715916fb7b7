/** The server's name in a host's list. Letters, digits and hyphens suit every host. */
export function entryName({ name }: { name: string }): string {
  return name.replace(/[^A-Za-z0-9]+/g, "-").replace(/^-|-$/g, "") || "server";
}
