export type Awaitable<T> = T | Promise<T>;

/** Makes its value once. A failure is not remembered, since its cause may pass. */
export function lazy<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () =>
    (made ??= make().catch((error: unknown) => {
      made = undefined;
      throw error;
    }));
}
