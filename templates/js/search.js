// One search over the report: its subjects, its views, the rows of its tables, and the events of its timeline.
import { goTo } from "./address.js";
import { nameMatcher } from "./canvas.js";
import { button, element } from "./dom.js";
import { formatValue } from "./format.js";
import { matcher, rowMatcher } from "./match.js";
import { onStateChange, setState, state } from "./state.js";
import { allSubjects, subjectKey, subjectsNamed } from "./subjects.js";

const MOST_MATCHES = 40;

/** @typedef {{kind: string, title: string, detail: string, follow: () => void}} Match */

/**
 * @param {string} query
 * @returns {Subject[]} if it is a place as sentences write it, the subjects at its levels, the innermost first
 */
function subjectsOnPath(query) {
  const levels = query.split(/\s*›\s*| [>…] |, | \((?=\S+:\d+\)$)|(?<=:\d+)\)$/).filter(Boolean);
  return levels.length > 1 ? levels.reverse().flatMap((level) => subjectsNamed(level)) : [];
}

/**
 * @param {string} query
 * @returns {Match[]} those with exactly that name first, and otherwise in the report's order, which is by size
 */
function matchingSubjects(query) {
  const test = matcher(query);
  const namesOf = (/** @type {Subject} */ s) => [s.name, s.label ?? "", ...(s.aliases ?? [])].map((name) => name.toLowerCase());
  const exact = (/** @type {Subject} */ s) => Number(namesOf(s).includes(query.toLowerCase())) + Number(s.name === query);
  const found = /^step\s*#?\d+$/i.test(query) ? allSubjects().filter(exact) : allSubjects().filter((s) => test(namesOf(s).join("\n")));
  found.sort((a, b) => exact(b) - exact(a));
  return (found.length ? found : [...new Set(subjectsOnPath(query))]).map((subject) => ({
    kind: subject.kind,
    title: subject.label ?? subject.name,
    detail: subject.summary ?? "",
    follow: () => setState("open", subjectKey(subject)),
  }));
}

/**
 * Looks in the table that a card shows now, and then in those that its controls lead to.
 * @param {import("./card.js").Card} card
 * @param {string} query
 * @returns {Match[]}
 */
function matchingRows(card, query) {
  const { variants, contents } = card.load();
  for (const { when, table } of [{ when: {}, table: card.contentFor(card.choices()).table }, ...variants.map((v) => ({ ...v, ...contents[v.content] }))]) {
    const test = table && rowMatcher(table, query);
    const count = test ? table.rows.filter((_, index) => test(index)).length : 0;
    if (!table || count === 0) continue;
    const filter = table.compact ? {} : { [`${card.root.id}.filter`]: JSON.stringify(query), [`${card.root.id}.where`]: "{}" };
    const detail = `${formatValue(count, "count")} ${count === 1 ? "row" : "rows"}`;
    return [{ kind: "table", title: card.title, detail, follow: () => goTo(card.root.id, { ...when, ...filter }) }];
  }
  return [];
}

/**
 * Calls, copies and fills are named in the timeline alone.
 * @param {import("./card.js").Card} card
 * @param {string} query
 * @returns {Match[]} the first of the card's traces that has such a name
 */
function matchingEvents(card, query) {
  const charts = card.load().contents.flatMap((content) => content.charts ?? []);
  /** @type {TracePack[]} */
  const packs = charts.flatMap((chart) => (chart.kind === "trace" ? chart.data : []));
  const test = nameMatcher(query);
  const pack = test && packs.find(({ names }) => names.some((spellings) => spellings.some(test)));
  if (!pack) return [];
  const settings = { [`${card.root.id}.run`]: JSON.stringify(pack.key), [`${card.root.id}.search`]: JSON.stringify(query) };
  return [{ kind: "timeline", title: card.title, detail: `in ${pack.label}`, follow: () => goTo(card.root.id, settings) }];
}

/**
 * @param {import("./card.js").Card[]} cards
 * @param {string} query
 * @returns {(HTMLElement | string)[]}
 */
function listMatches(cards, query) {
  const subjects = matchingSubjects(query);
  const tables = cards.flatMap((card) => matchingRows(card, query));
  const events = cards.flatMap((card) => matchingEvents(card, query));
  const test = matcher(query);
  const views = cards.filter((card) => test(card.title.toLowerCase())).map((card) => ({ kind: "view", title: card.title, detail: "", follow: () => goTo(card.root.id) }));
  // A number is more likely a step's than a part of a name.
  const groups = /^#?\d+$/.test(query) ? [tables, subjects.slice(0, MOST_MATCHES)] : [subjects.slice(0, MOST_MATCHES), tables];
  const entries = [...groups.flat(), ...events, ...views].map(({ kind, title, detail, follow }) => {
    const entry = button("", () => {
      setState("find", "");
      follow();
    });
    entry.append(element("span", { class: "badge" }, kind), element("b", {}, title), element("small", {}, detail));
    return entry;
  });
  const count = subjects.length + tables.length + events.length + views.length;
  const cut = subjects.length > MOST_MATCHES ? `; the first ${MOST_MATCHES} names are listed` : "";
  const status = count ? `${formatValue(count, "count")} ${count === 1 ? "match" : "matches"}${cut}` : "Nothing matches. A * stands for any text.";
  return [element("p", { class: "note", role: "status" }, status), ...entries];
}

/** @param {import("./card.js").Card[]} cards */
export function connectSearch(cards) {
  const box = /** @type {HTMLInputElement} */ (document.getElementById("search"));
  const list = /** @type {HTMLElement} */ (document.getElementById("matches"));
  const root = /** @type {HTMLElement} */ (box.parentElement);
  box.addEventListener("input", () => setState("find", box.value));
  onStateChange((key) => {
    if (key !== "find") return;
    const query = state.find.trim();
    if (box.value !== state.find) box.value = state.find;
    list.hidden = !query;
    list.replaceChildren(...(query ? listMatches(cards, query) : []));
    if (query) box.focus();
  });
  root.addEventListener("keydown", (event) => {
    const stops = [box, ...list.querySelectorAll("button")];
    const at = stops.findIndex((stop) => stop === document.activeElement);
    if (event.key === "ArrowDown" || event.key === "ArrowUp") stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
    else if (event.key === "Enter" && at === 0) stops[1]?.click();
    else if (event.key === "Escape" && state.find) setState("find", "");
    else return;
    event.preventDefault();
  });
  addEventListener("pointerdown", (event) => {
    if (state.find && !root.contains(/** @type {Node} */ (event.target))) setState("find", "");
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    box.focus();
  });
}
