// Exports a table in base units, whatever unit the page shows.
import { element } from "./dom.js";

/** @type {Record<string, string>} */
const CSV_UNITS = { text: "", unit: "", row: "", count: "", ordinal: "", ratio: "", share: "fraction", change: "fraction" };

/**
 * @param {Cell} cell
 * @returns {string}
 */
function csvField(cell) {
  if (typeof cell !== "string") return cell === null ? "" : String(cell);
  // An apostrophe keeps a spreadsheet from taking a name as a formula.
  const text = /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell;
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * @param {string} name
 * @param {Column[]} columns
 * @param {Cell[][]} rows
 * @param {string} leftOut says what the table lacks, if anything: it ends the file, and the file's name says "partial"
 */
export function exportCsv(name, columns, rows, leftOut) {
  const header = columns.map((column) => {
    const unit = Object.hasOwn(CSV_UNITS, column.unit) ? CSV_UNITS[column.unit] : column.unit;
    return unit ? `${column.title} (${unit})` : column.title;
  });
  const lines = [header, ...rows, ...(leftOut ? [[`Partial table: ${leftOut}.`]] : [])].map((row) => `${row.map(csvField).join(",")}\r\n`);
  // Excel reads UTF-8 only after a byte-order mark.
  const url = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href: url, download: `${name}${leftOut ? "-partial" : ""}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
