// Users' text only ever becomes text nodes and attributes, never markup.
import { get } from "./api.js";

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {Child[]} children */
const present = children => children.flatMap(child => child ? [child] : []);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties or a class
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...present(children));
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...present(children));
  return element;
}

/**
 * Leaves an element alone if it would look the same, and otherwise keeps the focus on the same link.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const next = /** @type {Element} */ (parent.cloneNode());
  next.append(...present(children));
  if (parent.isEqualNode(next)) return;
  const focused = parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  parent.replaceChildren(...next.childNodes);
  if (focused) /** @type {HTMLElement | null} */ (parent.querySelector(`[data-key="${CSS.escape(focused)}"]`))?.focus();
}

/**
 * A link that keeps the focus when it is drawn again.
 * @param {string} href
 * @param {string} key
 * @param {Partial<HTMLAnchorElement>} properties
 * @param {Child[]} children
 */
export function link(href, key, properties, ...children) {
  const anchor = el("a", { href, ...properties }, ...children);
  anchor.dataset.key = key;
  return anchor;
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[][]} options each a value, and perhaps its label
 * @param {string} value which is added if it is none of them
 */
export function offer(select, options, value) {
  const all = options.some(([known]) => known === value) ? options : [[value], ...options];
  fill(select, ...all.map(([known, label]) => el("option", { value: known }, label ?? known)));
  select.value = value;
}

/**
 * @param {string} label
 * @param {(value: string) => void} chosen
 */
export function menu(label, chosen) {
  const select = el("select", { ariaLabel: label, title: label, onchange: () => chosen(select.value) });
  return select;
}

/**
 * A text field that is sent by Enter, with a place for its error.
 * @param {string} name
 * @param {string} placeholder
 * @param {(value: string) => void} entered
 */
export function field(name, placeholder, entered) {
  const input = el("input", { name, placeholder, ariaLabel: placeholder, spellcheck: false, autocomplete: "off" });
  const error = el("span", { className: "error", role: "alert" });
  const element = el("form", `field ${name}`, input, error);
  element.onsubmit = event => {
    event.preventDefault();
    entered(input.value.trim());
  };
  let shown = "";
  return {
    element, input,
    /** What is being typed stays, unless the value itself has changed. */
    show(value = "") {
      if (value !== shown) input.value = shown = value;
    },
    fail(message = "") {
      error.textContent = message;
      input.ariaInvalid = String(message !== "");
    },
  };
}

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number | null} x */
export const brief = x => String(x === null ? NaN : Number.isInteger(x) ? x : Number(x.toPrecision(4)));

/** @param {string} text */
export const notice = text => el("p", "notice", text);

/**
 * A picture that says why if it cannot be had.
 * @param {string} src
 * @param {string} alt
 */
export function picture(src, alt) {
  const image = el("img", { src, alt, decoding: "async", draggable: false });
  image.onload = () => image.classList.toggle("coarse", 3 * image.naturalWidth <= image.clientWidth);
  image.onerror = () => {
    if (!image.isConnected) return;
    get(src).catch(error => image.replaceWith(el("span", { className: "lost", title: error.message }, error.message)));
  };
  return image;
}

/**
 * A vector as a line through its entries, over a rule at zero.
 * @param {import("./api.js").Vector} vector
 */
export function sparkline(vector) {
  const known = vector.flatMap(x => x ?? []);
  const low = Math.min(0, ...known), high = Math.max(0, ...known);
  const y = (/** @type {number} */ x) => (1 + 18 * (high - x) / (high - low || 1)).toFixed(2);
  const line = vector.map((x, i) => x === null ? "" : `${i === 0 || vector[i - 1] === null ? "M" : "L"}${i} ${y(x)}`).join("");
  return svg("svg", { class: "spark", viewBox: `0 0 ${vector.length - 1} 20`, preserveAspectRatio: "none", role: "img" },
    svg("title", {}, `From ${brief(Math.min(...known))} to ${brief(Math.max(...known))}`),
    svg("path", { class: "zero", d: `M0 ${y(0)}H${vector.length}` }), svg("path", { d: line }));
}

/**
 * @param {import("./api.js").TextTable} table
 * @param {(name: string) => Child} [head]
 * @param {(text: string, column: number) => Child} [cell]
 */
export function textTable(table, head = name => name, cell = text => text) {
  return el("div", "scroll", table.Title && el("h3", {}, table.Title), el("table", {},
    el("thead", {}, el("tr", {}, ...table.Heads.map(({ Name, Role }) => el("th", Role, Name && head(Name))))),
    el("tbody", {}, ...(table.Rows ?? []).map(row =>
      el("tr", {}, ...table.Heads.map(({ Role }, i) => el("td", { className: Role, title: row[i] }, cell(row[i], i))))))));
}
