// What a search or a table's filter matches. Both use these rules, so a match that is listed is also shown.
import { formatValue } from "./format.js";

/**
 * Every word must occur. A * stands for anything, and a plain number is not part of a longer one.
 * @param {string} query
 * @returns {(text: string) => boolean} a test for lower-case text
 */
export function matcher(query) {
  const escape = (/** @type {string} */ text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  // A number and its unit are one word.
  const words = query.toLowerCase().match(/[\d.,]+ (?:[kmgt]?b|[nµm]?s)(?=\s|$)|\S+/g) ?? [];
  const tests = words.map((word) => {
    if (/^\d[\d.,]{0,4}( \S+)?$/.test(word)) {
      const whole = new RegExp(`(?<![\\d.,])${escape(word)}(?![.,]?\\d)`);
      return (/** @type {string} */ text) => whole.test(text);
    }
    // Logs write a hash with or without its prefix.
    const pieces = word.replace(/^0x(?=[\da-f]+$)/, "").split("*");
    return (/** @type {string} */ text) => {
      let from = 0;
      return pieces.every((piece) => (from = text.indexOf(piece, from)) >= 0 && (from += piece.length) >= 0);
    };
  });
  return (text) => tests.every((test) => test(text));
}

/**
 * @param {Table} table
 * @param {Cell[]} row
 * @returns {string} its graph and task as one name, if it has both
 */
export function qualifiedTask(table, row) {
  const [graph, task] = ["Graph", "Task"].map((title) => row[table.columns.findIndex((column) => column.title === title)]);
  return graph && task ? `${graph}.${task}` : "";
}

/** @type {WeakMap<Table, string[]>} */
const rowTexts = new WeakMap();

/**
 * @param {Table} table
 * @returns {string[]} what can be searched for in each row: its names as displayed and as logged, and its sizes
 */
function searchableRows(table) {
  let texts = rowTexts.get(table);
  if (!texts) {
    const spellings = new Map(Object.entries(table.spellings ?? {}));
    texts = table.rows.map((row) => {
      const words = row.map((cell, at) => {
        if (typeof cell === "string") return `${cell}\n${spellings.get(cell) ?? ""}`;
        return cell !== null && table.columns[at].unit === "bytes" ? `${formatValue(cell, "bytes")}\n${cell}` : "";
      });
      return [qualifiedTask(table, row), ...words].join("\n").toLowerCase();
    });
    rowTexts.set(table, texts);
  }
  return texts;
}

/**
 * @param {Table} table
 * @param {string} query words; or a numbered column's title and a number, as in "step 17"; or just a step's number
 * @returns {(index: number) => boolean} a test for its rows
 */
export function rowMatcher(table, query) {
  if (!query.trim()) return () => true;
  const [, title, number] = /^(?:(\p{L}+)\s*)?#?(\d+)$/u.exec(query.trim().toLowerCase()) ?? [];
  const at = table.columns.findIndex((column) => column.unit === "ordinal" && column.title.toLowerCase() === (title ?? "step"));
  if (number && at >= 0) return (index) => table.rows[index][at] === Number(number);
  const [test, texts] = [matcher(query), searchableRows(table)];
  if (title === "step") return (index) => new RegExp(`step[ #]?${number}(?!\\d)`).test(texts[index]);
  return (index) => test(texts[index]);
}
