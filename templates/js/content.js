// Draws what a card or a part of the detail panel holds.
import { mountChart } from "./chart.js";
import { element, wholeFigures } from "./dom.js";
import { prose } from "./subjects.js";
import { buildTable, fitTable } from "./table.js";

/**
 * @param {Content} content
 * @param {HTMLElement} into which must be on the page, so that charts know their width
 * @param {string} name for an exported file
 * @param {string} title for screen readers
 * @param {Omit<ChartContext, "figure" | "width">} context
 * @returns {any[]} the charts, which the caller disposes of
 */
export function drawContent(content, into, name, title, context) {
  if (content.lead) into.append(element("p", { class: "lead" }, ...prose(content.lead)));
  if (content.empty) into.append(element("p", { class: "empty" }, content.empty));
  const charts = content.charts ?? [];
  const figures = charts.map(() => element("figure"));
  if (charts.length) into.append(element("div", { class: "charts" }, ...figures));
  const instances = charts.map((chart, at) => mountChart(chart, title, { ...context, figure: figures[at], width: figures[at].clientWidth }));
  if (content.table) fitTable(into.appendChild(buildTable(content.table, name, context.memory)));
  if (content.note?.trim()) into.append(element("p", { class: "note" }, ...wholeFigures(content.note)));
  return instances;
}
