// The front page's search and filters. They are kept in the address, so that a view can be shared and returned to.
import { all } from "./dom.js";

interface Row {
  element: HTMLElement;
  /** Its list while nothing is searched for. */
  home: HTMLElement;
  group: string;
  hints: string[];
  name: string;
  summary: string;
  /** Each follows a space, since only their starts are matched. */
  words: string;
}

export function wireSearch(form: HTMLFormElement): void {
  const search = form.querySelector<HTMLInputElement>("#search")!;
  const select = form.querySelector("select");
  const boxes = all<HTMLInputElement>("[name=hint]", form);
  const clear = form.querySelector("button")!;
  const sections = all("#sections > section");
  const rows = sections.flatMap(rowsOf);
  const found = document.getElementById("found")!;

  const apply = (): void => {
    const query = plain(search.value);
    const group = select?.value ?? "";
    const hints = boxes.filter((box) => box.checked).map((box) => box.value);
    const shown = rows
      .filter((row) => (!group || row.group === group) && hints.every((hint) => row.hints.includes(hint)))
      .map((row) => ({ row, score: scoreOf(row, query) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ row }) => row);
    for (const list of all(".entries")) list.replaceChildren();
    for (const row of shown) (query ? found : row.home).append(row.element);
    for (const list of all(".entries")) (list.closest("section") ?? list).hidden = list.childElementCount === 0;
    clear.hidden = !query && !group && hints.length === 0;
    const tally = shown.length > 0 ? `${shown.length} of ${rows.length}` : "Nothing matches.";
    document.getElementById("tally")!.textContent = clear.hidden ? "" : tally;
  };
  const change = (): void => {
    apply();
    const pairs = [...new FormData(form)].filter((pair): pair is [string, string] => pair[1] !== "");
    history.replaceState(null, "", location.pathname + (pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : ""));
  };

  form.addEventListener("input", change);
  form.addEventListener("reset", () => {
    search.focus();
    // The controls are reset only after this event.
    setTimeout(change);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    found.querySelector("a")?.click();
  });
  document.addEventListener("keydown", (event) => moveFocus(event, search));

  const asked = new URLSearchParams(location.search);
  if (asked.size === 0) return;
  search.value = asked.get("q") ?? "";
  if (select)
    select.selectedIndex = Math.max(
      0,
      [...select.options].findIndex(({ value }) => value === asked.get("group")),
    );
  for (const box of boxes) box.checked = asked.getAll("hint").includes(box.value);
  apply();
  if (search.value) search.focus();
}

function rowsOf(section: HTMLElement): Row[] {
  return all(".entries > li", section).map((element) => ({
    element,
    home: element.parentElement!,
    group: section.id,
    hints: element.dataset.hints!.split(" "),
    name: plain(element.querySelector("a")!.textContent),
    summary: plain(element.querySelector("p")!.textContent),
    words: ` ${plain(element.dataset.words!).replace(/[^\p{L}\p{N}]+/gu, " ")}`,
  }));
}

/** So that "read file" finds `fs-read-file` and `read_file`. */
function plain(text: string): string {
  return text
    .toLowerCase()
    .replace(/[\s_.-]+/g, " ")
    .trim();
}

/** Every term must be somewhere. A name counts for more than a summary, and that for more than the rest. */
function scoreOf({ name, summary, words }: Row, query: string): number {
  if (!query) return 1;
  const scores = query
    .split(" ")
    .map((term) => (name.includes(term) ? 8 : summary.includes(term) ? 3 : Number(words.includes(` ${term}`))));
  if (scores.includes(0)) return 0;
  return scores.reduce((sum, score) => sum + score, name === query ? 100 : name.includes(query) ? 10 : 0);
}

/** The arrow keys lead from the search box through the rows that are shown. */
function moveFocus(event: KeyboardEvent, search: HTMLElement): void {
  const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
  if (step === 0 || event.isComposing) return;
  const stops = [search, ...all(".entries > li > a")];
  const at = stops.indexOf(event.target as HTMLElement);
  if (at < 0) return;
  event.preventDefault();
  stops[at + step]?.focus();
}
