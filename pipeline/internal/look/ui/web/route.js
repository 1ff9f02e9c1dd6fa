// The address holds all of a view's state, as #VIEW?NAME=VALUE, so that Back and a reload keep it.
import { encode } from "./api.js";

/** @typedef {Record<string, string | undefined>} Params */
/** @typedef {{element: HTMLElement, update: (params: Params, state: import("./api.js").State) => void}} View */

/** @returns {{view: string, params: Params}} */
export function current() {
  const [view, query] = location.hash.slice(1).split("?");
  return { view: view || "pipeline", params: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * @param {string} view
 * @param {import("./api.js").Query} params
 */
export function address(view, params) {
  return `#${view}?${encode(params)}`.replace(/\?$/, "");
}

/**
 * This view, with some parameters changed.
 * @param {import("./api.js").Query} changes
 */
export function changed(changes) {
  const { view, params } = current();
  return address(view, { ...params, ...changes });
}

/** @param {import("./api.js").Query} changes */
export function go(changes) {
  location.hash = changed(changes);
}

/**
 * Like go, but Back passes over it.
 * @param {import("./api.js").Query} changes
 */
export function replace(changes) {
  location.replace(changed(changes));
}

/**
 * Shows the command that gives the same answer. A flag with no value is left out.
 * @param {(string | undefined)[]} words
 * @param {import("./api.js").Query} [flags]
 */
export function showCommand(words, flags = {}) {
  const given = Object.entries(flags).filter(([, value]) => value).flatMap(([flag, value]) => [`--${flag}`, String(value)]);
  const quote = (/** @type {string} */ word) => /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const all = ["fovea", ...words, ...given].flatMap(word => word ? [quote(word)] : []);
  document.getElementById("command")?.replaceChildren(all.join(" "));
}

/**
 * A reference as the command line takes it.
 * @param {string} ref
 * @param {string | number} [run]
 */
export function dated(ref, run) {
  return run && !/^[./]/.test(ref) ? `${ref}@${run}` : ref;
}
