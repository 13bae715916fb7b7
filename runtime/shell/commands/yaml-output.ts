// A file of its own, so that the library is a chunk that only --yaml loads.
export async function asYaml(value: unknown): Promise<string> {
  return (await import("yaml")).stringify(value);
}
