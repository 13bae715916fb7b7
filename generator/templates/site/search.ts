// The front page's search and filters. They are kept in the address, so that a view can be shared and returned to.
import { rank, type Words } from "toolwright/internal/site";
import { all } from "./dom.js";

interface Row {
  element: HTMLElement;
  /** Its list while nothing is searched for. */
  home: HTMLElement;
  group: string;
  hints: string[];
  name: string;
  words: Words;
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
    const query = search.value.trim();
    const group = select?.value ?? "";
    const hints = boxes.filter((box) => box.checked).map((box) => box.value);
    const among = rows.filter(
      (row) => (!group || row.group === group) && hints.every((hint) => row.hints.includes(hint)),
    );
    const shown = query ? rank(among, query, (row) => row.words, true) : among;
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
  return all(".entries > li", section).map((element) => {
    const [name, summary, rest] = element.dataset.words!.split("|").map((words) => new Set(words.match(/\S+/g)));
    return {
      element,
      home: element.parentElement!,
      group: section.id,
      hints: element.dataset.hints!.split(" "),
      name: element.querySelector("a")!.textContent,
      words: { name: name!, summary: summary!, rest: rest! },
    };
  });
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
