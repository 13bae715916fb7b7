const PLACES_IN_SUMMARY = 3;

/** What an import left out or changed: each reason, with the places that it applies to. */
export class Notes {
  readonly #places = new Map<string, Set<string>>();

  add(reason: string, place?: string): void {
    const places = this.#places.get(reason) ?? new Set();
    this.#places.set(reason, place === undefined ? places : places.add(place));
  }

  summary(): string[] {
    return this.#lines(PLACES_IN_SUMMARY);
  }

  text(): string {
    return `What the import left out or changed:\n\n${this.#lines(Infinity).join("\n")}\n`;
  }

  #lines(most: number): string[] {
    const lines = [...this.#places].flatMap(([reason, places]) => [
      `- ${reason}`,
      ...[...places].slice(0, most).map((place) => `    ${place}`),
      ...(places.size > most ? [`    and ${places.size - most} more`] : []),
    ]);
    // A description's text must not steer the terminal.
    return lines.map((line) => line.replace(/\p{Cc}/gu, " "));
  }
}
