// Graph → phase → task, as rings.
import { CHART_FONT_SIZE, chartKinds, fitText } from "../chart.js";
import { inkOn } from "../colours.js";
import { tooltip } from "../dom.js";
import { formatValue } from "../format.js";
import { hiddenPhases } from "../state.js";
import { openSubject } from "../subjects.js";

/** @typedef {{name: string, value: number, children?: SunburstNode[], itemStyle?: object, label?: object, nodeClick?: false}} SunburstNode */

/** Where the rings start and end, as shares of the radius. */
const RING_EDGES = [0.08, 0.31, 0.62, 1];

/**
 * @param {SunburstNode} node
 * @param {string} colour
 */
function paintNode(node, colour) {
  node.itemStyle = { color: colour };
  if (!node.children) node.nodeClick = false;
  node.label = { color: inkOn(colour) };
}

/**
 * Colours a graph's phases and tasks, and leaves out the phases that are toggled off.
 * @param {SunburstNode} graph
 * @param {Record<string, string>} phaseKeys by title
 */
function prepareGraph(graph, phaseKeys) {
  paintNode(graph, "var(--residual)");
  graph.children = (graph.children ?? []).filter((phase) => !hiddenPhases.has(phaseKeys[phase.name]));
  graph.value = graph.children.reduce((sum, phase) => sum + phase.value, 0);
  for (const phase of graph.children) {
    for (const node of [phase, ...(phase.children ?? [])]) paintNode(node, `var(--${phaseKeys[phase.name]})`);
  }
}

chartKinds.set("sunburst", ({ option, unit, data }, context) => {
  const series = option.series[0];
  for (const graph of series.data) prepareGraph(graph, data);
  const whole = series.data.reduce((/** @type {number} */ sum, /** @type {SunburstNode} */ graph) => sum + graph.value, 0);
  const radius = Math.min(context.width / 2, 290) - 4;
  const rings = RING_EDGES.slice(1).map((outer, ring) => {
    const [r0, r] = [RING_EDGES[ring] * radius, outer * radius];
    // A label needs an arc as tall as its text at its inner end.
    const minAngle = ((CHART_FONT_SIZE + 1) / (r0 + 6)) * (180 / Math.PI);
    return { r0, r, label: { minAngle, formatter: (/** @type {any} */ node) => fitText(node.name, (r - r0) * 1.04 - 4) } };
  });
  Object.assign(series, {
    radius: [RING_EDGES[0] * radius, radius],
    levels: [{ itemStyle: { color: "var(--raised)" }, label: { show: false } }, ...rings],
    itemStyle: { borderColor: "var(--surface)", borderWidth: 1 },
    label: { fontSize: CHART_FONT_SIZE - 1 },
    emphasis: { focus: "ancestor" },
  });
  option.tooltip = {
    formatter: (/** @type {any} */ node) => {
      const path = node.treePathInfo.slice(1).map((/** @type {SunburstNode} */ step) => step.name);
      const rows = [{ name: "A step", value: formatValue(node.value, unit) }, { name: "Share", value: formatValue(node.value / whole, "share") }];
      return tooltip(path.join(" → "), rows);
    },
  };
  /** @param {any} instance */
  const mounted = (instance) => instance.on("click", (/** @type {any} */ { treePathInfo: [, graph, , task] = [] }) => {
    if (task && !openSubject(`${graph.name}.${task.name}`)) openSubject(task.name);
  });
  const legend = Object.entries(data).map(([name, phase]) => ({ name, phase, colour: `var(--${phase})` }));
  return { option, height: 2 * radius + 8, legend, mounted };
});
