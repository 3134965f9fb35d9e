// The address holds the view: #PLACE?control=value&CARD.key=JSON. The second form is a card's memory.
import { DEFAULT_STATE, onStateChange, setState, state } from "./state.js";

/** Browsers refuse a page that rewrites its address much more often than this, in milliseconds. */
const ADDRESS_PAUSE = 350;

const address = {
  place: "",
  /** @type {Map<string, import("./card.js").Card>} */
  cards: new Map(),
  /** @type {(place: string) => void} */
  reveal: () => {},
  timer: 0,
  written: -Infinity,
  /** The address as the page last read or wrote it. */
  known: "",
  /** Set while the view follows the address, and so must not rewrite it. */
  reading: false,
};

/**
 * @param {string} hash
 * @returns {[string, [string, string][]]} the place and the settings
 */
function parseAddress(hash) {
  const [place, ...query] = hash.replace(/^#/, "").split("?");
  return [place, [...new URLSearchParams(query.join("?"))]];
}

/** @returns {string} */
function currentAddress() {
  const settings = Object.entries(state).filter(([key, value]) => value !== (DEFAULT_STATE[key] ?? ""));
  for (const [id, card] of address.cards) {
    for (const [key, value] of card.remembered()) settings.push([`${id}.${key}`, value]);
  }
  return `#${address.place}${settings.length ? `?${new URLSearchParams(settings)}` : ""}`;
}

function writeAddress() {
  clearTimeout(address.timer);
  address.timer = 0;
  const hash = currentAddress();
  // The address may have changed with its event still on the way, and that navigation comes first.
  if (location.hash !== address.known || hash === (location.hash || "#")) return;
  address.written = performance.now();
  history.replaceState(null, "", hash);
  address.known = location.hash;
}

/** Writes the address once the current event has had its effects. */
export function saveView() {
  if (address.reading) return;
  address.timer ||= setTimeout(writeAddress, address.written + ADDRESS_PAUSE - performance.now());
}

/**
 * @param {[string, string][]} settings
 * @param {boolean} whole whether what they leave out returns to its default
 */
function applySettings(settings, whole) {
  /** @type {Map<string, string>} */
  const controls = new Map(whole ? Object.keys(state).map((key) => [key, DEFAULT_STATE[key] ?? ""]) : []);
  /** @type {Map<string, [string, string][]>} */
  const memories = new Map(whole ? [...address.cards.keys()].map((id) => [id, []]) : []);
  for (const [key, value] of settings) {
    const [id, ...rest] = key.split(".");
    if (rest.length && address.cards.has(id)) memories.set(id, [...(memories.get(id) ?? []), [rest.join("."), value]]);
    else controls.set(key, value);
  }
  address.reading = true;
  for (const [key, value] of controls) if (state[key] !== value) setState(key, value);
  for (const [id, entries] of memories) address.cards.get(id)?.recall(entries, whole);
  address.reading = false;
}

/**
 * Shows a card, section or chapter, as a new entry of the browser's history.
 * @param {string} place its ID
 * @param {Record<string, string>} [settings] to change on the way
 */
export function goTo(place, settings = {}) {
  writeAddress();
  applySettings(Object.entries(settings), false);
  address.place = place;
  if (currentAddress() !== location.hash) history.pushState(null, "", currentAddress());
  address.known = location.hash;
  address.reveal(place);
}

function readAddress() {
  address.known = location.hash;
  clearTimeout(address.timer);
  address.timer = 0;
  const [place, settings] = parseAddress(location.hash);
  applySettings(settings, true);
  address.reveal((address.place = place));
}

/**
 * @param {import("./card.js").Card[]} cards
 * @param {(place: string) => void} reveal
 */
export function connectAddress(cards, reveal) {
  Object.assign(address, { cards: new Map(cards.map((card) => [card.root.id, card])), reveal });
  onStateChange(saveView);
  for (const card of cards) {
    for (const type of ["input", "change", "click", "dblclick", "pointerup", "wheel", "keydown"]) {
      card.root.addEventListener(type, () => {
        // What the reader last worked on is what a colleague should see first.
        if (type !== "wheel") address.place = card.root.id;
        saveView();
      }, { capture: true, passive: true });
    }
  }
  // A link within the page keeps the view, but for what it says itself.
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const [place, settings] = parseAddress(link.getAttribute("href") ?? "");
    goTo(place, Object.fromEntries(settings));
  });
  addEventListener("hashchange", readAddress);
  history.scrollRestoration = "manual";
  readAddress();
}
