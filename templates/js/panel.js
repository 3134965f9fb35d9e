// The detail panel: everything that the report knows of one subject.
import { drawContent } from "./content.js";
import { button, element } from "./dom.js";
import { dataOf, onStateChange, setState, state } from "./state.js";
import { allSubjects, subjectKey } from "./subjects.js";

const NO_DETAIL = "The report keeps details for its largest subjects only. The workbook and summary.json list them all.";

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
    element("p", { class: "lead" }, subject.summary ?? ""),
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
      const body = element("div");
      panel.append(element("h3", {}, part.title), body);
      instances.push(...drawContent(part, body, "detail", part.title, { controls: {}, memory: (memories[index] ??= {}), redraw: draw }));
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
