// Finds tasks, scopes, buffers and the like by any of their names, so that whatever shows one can open it.
import { element, wholeFigures } from "./dom.js";
import { dataOf, setState } from "./state.js";

/** @type {Map<string, Subject[]> | null} */
let subjectsByName = null;

/** @returns {Subject[]} */
export function allSubjects() {
  return dataOf("subject-index") ?? [];
}

/**
 * @param {Subject} subject
 * @returns {string} what the address calls it
 */
export function subjectKey(subject) {
  return `${subject.kind}:${subject.name}`;
}

/**
 * @param {string} name as displayed or as logged
 * @returns {Subject[]} those that it names, and only if there are none, those for which it is an alias
 */
export function subjectsNamed(name) {
  if (!subjectsByName) {
    /** @type {[Map<string, Subject[]>, Map<string, Subject[]>]} */
    const [named, aliased] = [new Map(), new Map()];
    for (const subject of allSubjects()) {
      for (const text of new Set([subject.name, subject.label ?? subject.name, ...(subject.aliases ?? [])])) {
        const into = text === subject.name || text === subject.label ? named : aliased;
        if (!into.get(text)?.push(subject)) into.set(text, [subject]);
      }
    }
    subjectsByName = new Map([...aliased, ...named]);
  }
  return subjectsByName.get(name) ?? [];
}

/**
 * Opens the detail panel, or the list of matches where several subjects share the name.
 * @param {string} name
 * @param {string} [kind] to prefer
 * @returns {boolean} whether any has the name
 */
export function openSubject(name, kind) {
  const all = subjectsNamed(name);
  const ofKind = all.filter((subject) => subject.kind === kind);
  const found = ofKind.length ? ofKind : all;
  if (found.length === 1) setState("open", subjectKey(found[0]));
  else if (found.length > 1) setState("find", name);
  return found.length > 0;
}

/**
 * @param {string} text to show
 * @param {string} name
 * @param {string} [kind] to prefer
 * @returns {HTMLElement} which wraps like text, as a real button would not
 */
export function subjectLink(text, name, kind) {
  const link = element("span", { class: "subject", role: "button", tabindex: "0" }, text);
  link.addEventListener("click", () => openSubject(name, kind));
  link.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    link.click();
  });
  return link;
}

/**
 * A plain word, such as "load", is taken for a name only inside a path.
 * @param {string} text
 * @returns {(Node | string)[]} the sentence, with its names as links and its figures unbroken
 */
export function prose(text) {
  const pieces = text.split(/([,;:.)]{0,3}(?:\s+\(?|$))/);
  /** @type {(Node | string)[]} */
  const nodes = [];
  let plain = "";
  pieces.forEach((word, at) => {
    const likely = at % 2 === 0 && (/\p{L}.*[_.:@*\d]/u.test(word) || pieces[at - 2] === "›" || pieces[at + 2] === "›");
    const name = likely && [pieces[at - 2] === "›" ? `${pieces[at - 4]}.${word}` : "", word].find((candidate) => subjectsNamed(candidate).length);
    if (name) nodes.push(...wholeFigures(plain), subjectLink(word, name));
    plain = name ? "" : plain + word;
  });
  return [...nodes, ...wholeFigures(plain)];
}
