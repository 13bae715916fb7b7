export class Emitter<Event> {
  readonly #listeners = new Set<(event: Event) => void>();

  get hasListeners(): boolean {
    return this.#listeners.size > 0;
  }

  /** Adding a listener again changes nothing. Returns a function that withdraws it. */
  on(listener: (event: Event) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  emit(event: Event): void {
    for (const listener of this.#listeners) listener(event);
  }
}
