// The detail panel: everything that the report knows of one subject.
import { drawContent } from "./content.js";
import { button, element, menu } from "./dom.js";
import { dataOf, onStateChange, setState, state } from "./state.js";
import { allSubjects, subjectKey } from "./subjects.js";

const NO_DETAIL = "The report keeps details for its largest subjects only. The workbook and summary.json list them all.";

const NO_CHANGE = "This pair lacks it, or has it beyond the largest changes that the report keeps.";

/** @returns {{options: Control["options"], chosen: number}} the pairs of revisions, and the one that the cards show */
function pairChoice() {
  /** @type {Control["options"]} */
  const options = dataOf("pair-options") ?? [];
  return { options, chosen: Math.max(options.findIndex(({ value }) => value === state.pair), 0) };
}

/**
 * @param {Part} part
 * @returns {[HTMLElement, Content]} its heading and what it shows, which for changes are the chosen pair's
 */
function chosenPart(part) {
  const { table } = part;
  if (!table?.pairs) return [element("h3", {}, part.title), part];
  const { options, chosen } = pairChoice();
  const rows = table.rows.filter((_, at) => table.pairs?.[at] === chosen);
  const content = rows.length ? { table: { ...table, rows } } : { empty: NO_CHANGE };
  if (options.length === 1) return [element("h3", {}, `${part.title}, ${options[0].label}`), content];
  const select = menu(options, options[chosen].value, (value) => {
    setState("pair", value);
    /** @type {HTMLElement | null} */ (document.querySelector("#panel h3 select"))?.focus();
  });
  select.ariaLabel = "Pair";
  return [element("h3", {}, `${part.title} `, select), content];
}

/**
 * @param {Subject} subject
 * @returns {HTMLElement[]}
 */
function panelHeading(subject) {
  const close = button("Close", () => setState("open", ""));
  const everywhere = button("Find in tables", () => setState("find", subject.label ?? subject.name));
  return [
    element("div", { class: "head" }, element("span", { class: "badge" }, subject.kind), element("span", { class: "end" }), everywhere, close),
    element("h2", { id: "panel-title" }, subject.label ?? subject.name),
    element("p", { class: "note whole-name" }, subject.label ? subject.name : ""),
    // The summary is of the latest revision, which another pair need not have.
    element("p", { class: "lead" }, pairChoice().chosen === 0 ? subject.summary ?? "" : ""),
  ];
}

export function connectPanel() {
  const panel = /** @type {HTMLElement} */ (document.getElementById("panel"));
  /** @type {any[]} */
  const instances = [];
  /** @type {Record<string, any>[]} */
  let memories = [];
  /** @type {Element | null} */
  let opener = null;

  function draw() {
    for (const instance of instances.splice(0)) instance.dispose();
    const at = state.open ? allSubjects().findIndex((subject) => subjectKey(subject) === state.open) : -1;
    panel.hidden = at < 0;
    panel.replaceChildren(...(at < 0 ? [] : panelHeading(allSubjects()[at])));
    if (at < 0) return;
    /** @type {Part[] | undefined} */
    const parts = dataOf("subject-details")[at];
    if (!parts) panel.append(element("p", { class: "empty" }, NO_DETAIL));
    parts?.forEach((part, index) => {
      const [body, [heading, content]] = [element("div"), chosenPart(part)];
      const context = { controls: {}, memory: (memories[index] ??= {}), redraw: draw };
      panel.append(heading, body);
      instances.push(...drawContent(content, body, "detail", part.title, context));
    });
  }

  onStateChange((key) => {
    if (key === "find") return;
    if (key !== "open") return void (panel.hidden || draw());
    if (panel.hidden) opener = document.activeElement;
    memories = [];
    draw();
    panel.scrollTop = 0;
    /** @type {HTMLElement | null} */ (panel.hidden ? opener : panel)?.focus({ preventScroll: true });
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented && state.open) setState("open", "");
  });
}
