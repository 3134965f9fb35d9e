// Resolves the style sheet's colours for charts, which cannot read custom properties themselves.
import { element } from "./dom.js";
import { dataOf } from "./state.js";

/** @type {Map<string, string>} */
const resolvedColours = new Map();

/** Call when the theme changes. */
export function forgetColours() {
  resolvedColours.clear();
}

/**
 * @param {string} reference such as "var(--kernel)"; any other colour is returned as it is
 * @returns {string}
 */
export function resolveColour(reference) {
  if (!reference.startsWith("var(")) return reference;
  let resolved = resolvedColours.get(reference);
  if (!resolved) {
    const probe = document.body.appendChild(element("span"));
    probe.style.color = reference;
    resolved = getComputedStyle(probe).color;
    probe.remove();
    resolvedColours.set(reference, resolved);
  }
  return resolved;
}

/**
 * Resolves, in place, the values of the options' colour keys, and never a user's name.
 * @param {any} option
 * @param {boolean} [isColour]
 */
export function resolveColours(option, isColour = false) {
  if (Array.isArray(option) && typeof option[0] === "number") return;
  for (const [key, value] of Object.entries(option)) {
    const holdsColour = Array.isArray(option) ? isColour : /color$|^fill$|^stroke$/i.test(key);
    if (typeof value === "string" && holdsColour) option[key] = resolveColour(value);
    else if (value && typeof value === "object") resolveColours(value, holdsColour);
  }
}

/**
 * @param {string} reference
 * @returns {string} black or white, whichever reads better on that colour
 */
export function inkOn(reference) {
  const [red, green, blue] = (resolveColour(reference).match(/[\d.]+/g) ?? []).map(Number);
  return 0.299 * red + 0.587 * green + 0.114 * blue > 135 ? "#10151c" : "#fff";
}

/**
 * @param {string} label
 * @returns {string | undefined} nothing for a revision that no view sets side by side
 */
export function revisionColour(label) {
  const index = (dataOf("revision-labels") ?? []).indexOf(label);
  return index < 0 ? undefined : `var(--revision-${index})`;
}
