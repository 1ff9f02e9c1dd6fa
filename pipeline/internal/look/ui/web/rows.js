// A grid of pictures or a table, of which only what is on screen exists.
import { ask, pictureAddress } from "./api.js";
import { el, fill, link, notice, picture, sparkline } from "./dom.js";
import { changed, go } from "./route.js";

/** @typedef {import("./api.js").Row} Row */
/** @typedef {{query: import("./api.js").Query, table: import("./api.js").Description, side: number, caption: string}} Content */

const pageRows = 100, mostPages = 40, lineHeight = 32, captionHeight = 22, gap = 6;
// Browsers limit an element's height, so a longer list scrolls faster than its bar.
const tallest = 8e6;
const widths = { label: 170, number: 104, vector: 240, other: 150 };

export class Rows {
  #head = el("div", "head");
  #space = el("div", "space");
  element = el("div", { className: "rows", tabIndex: 0, role: "listbox", ariaLabel: "Rows" }, this.#head, this.#space);
  /** @type {Content | undefined} A side of 0 is for a table. */
  #content;
  /** @type {Map<number, Row[] | "asked">} */
  #pages = new Map();
  /** @type {Map<number, HTMLElement>} */
  #items = new Map();
  #requests = new AbortController();
  #cursor = -1;
  #first = 0;
  #across = 1;
  #timer = 0;
  #moved = 0;

  /** @param {(first: number) => void} [scrolled] */
  constructor(scrolled) {
    this.element.onscroll = () => {
      this.#draw(performance.now() - this.#moved > 150); // a lone jump is no flight
      this.#moved = performance.now();
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => { // so that nothing is asked for what flies past
        this.#draw(true);
        if (this.element.isConnected) scrolled?.(this.#first);
      }, 40);
    };
    this.element.onkeydown = event => this.#press(event);
    new ResizeObserver(() => this.scrollTo(this.#first)).observe(this.element);
  }

  get first() {
    return this.#first;
  }

  /** @param {string} message */
  fail(message) {
    this.#clear();
    this.#content = undefined;
    this.#space.style.cssText = "";
    this.#head.replaceChildren();
    this.#space.replaceChildren(notice(message));
  }

  /**
   * @param {Content} content
   * @param {number} at
   */
  show(content, at) {
    const { table, side, query } = content;
    if (table.rows === 0) return this.fail(table.total ? "No row passes." : "It has no rows.");
    this.#clear();
    this.#content = content;
    const early = (/** @type {import("./api.js").Column} */ { name, role }) => Number(name === "id" || role === "vector");
    table.columns.sort((a, b) => early(b) - early(a));
    this.element.classList.toggle("grid", side > 0);
    const columns = [56, ...table.gallery ? [48] : [], ...table.columns.map(column => widths[column.role])];
    this.element.style.setProperty("--columns", columns.map(width => `${width}px`).join(" "));
    const heads = table.columns.map(({ name, type, role }) => {
      const arrow = { [name]: " ↑", [`-${name}`]: " ↓" }[String(query.sort)] ?? "";
      const sorted = changed({ sort: query.sort === name ? `-${name}` : name, at: "" });
      return role === "label" || role === "number" ? link(sorted, name, { className: role, title: type }, name + arrow) : el("span", {}, name);
    });
    fill(this.#head, ...side ? [] : [el("span"), table.gallery && el("span"), ...heads]);
    this.scrollTo(at);
  }

  #clear() {
    this.#requests.abort();
    this.#requests = new AbortController();
    this.#pages.clear();
    this.#items.clear();
    this.#space.replaceChildren();
    this.#cursor = -1;
  }

  /** @param {Content} content */
  #measure({ table, side }) {
    const room = this.element.clientWidth - gap;
    const across = side ? Math.max(1, Math.round(room / (side + gap))) : 1;
    const width = Math.floor(room / across), height = side ? width + captionHeight : lineHeight;
    const whole = Math.ceil(table.rows / across) * height, view = this.element.clientHeight - this.#head.offsetHeight;
    const speed = whole > tallest ? (whole - view) / (tallest - view) : 1;
    return { across, width, height, whole, view, speed };
  }

  /** @param {number} position */
  scrollTo(position) {
    if (!this.#content) return;
    const { across, height, whole, speed } = this.#measure(this.#content);
    this.#space.style.height = `${Math.min(whole, tallest)}px`;
    this.element.scrollTop = Math.ceil(Math.floor(position / across) * height / speed);
    this.#draw(true);
  }

  /** @param {boolean} settled */
  #draw(settled) {
    if (!this.#content) return;
    const { across, width, height, view, speed } = this.#measure(this.#content);
    const scroll = this.element.scrollTop, offset = scroll * speed;
    this.#across = across;
    this.#first = Math.floor(offset / height) * across;
    const end = Math.min(this.#content.table.rows, (Math.ceil((offset + view) / height) + 1) * across);
    for (const [position, item] of this.#items) {
      if (position < this.#first - across || position >= end) {
        item.remove();
        item.querySelector("img")?.removeAttribute("src"); // which ends its request
        this.#items.delete(position);
      }
    }
    for (let position = this.#first; position < end; position++) {
      const item = this.#items.get(position) ?? this.#add(this.#content, position, settled);
      if (!item) continue;
      item.style.top = `${Math.floor(position / across) * height - offset + scroll}px`;
      item.ariaSelected = String(position === this.#cursor);
      if (this.#content.side) Object.assign(item.style, { left: `${position % across * width + gap}px`, width: `${width - gap}px` });
    }
  }

  /**
   * @param {Content} content
   * @param {number} position
   * @param {boolean} settled
   */
  #add(content, position, settled) {
    const number = Math.floor(position / pageRows), page = this.#pages.get(number);
    if (!page && (settled || this.#pages.has(number - 1) || this.#pages.has(number + 1))) this.#fetch(content, number);
    const row = Array.isArray(page) && page[position % pageRows];
    if (!row) return undefined;
    const item = content.side ? tile(content, row) : line(content, row, position);
    Object.assign(item, { id: `row${position}`, role: "option", onclick: () => go({ open: position }) });
    item.classList.toggle("earlier", Boolean(row.mark));
    this.#items.set(position, item);
    this.#space.append(item);
    return item;
  }

  /**
   * @param {Content} content
   * @param {number} number
   */
  async #fetch({ query, side }, number) {
    const { signal } = this.#requests;
    this.#pages.set(number, "asked");
    if (this.#pages.size > mostPages) this.#pages.delete([...this.#pages.keys()][0]);
    try {
      this.#pages.set(number, await ask("rows", { ...query, from: number * pageRows, count: pageRows, labels: side ? 1 : "" }, signal));
      this.#draw(false);
    } catch (error) {
      if (!signal.aborted) this.fail(/** @type {Error} */ (error).message);
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (!this.#content || event.target !== this.element || event.altKey || event.metaKey) return;
    if (event.key === "Enter") {
      event.preventDefault();
      return go({ open: Math.max(this.#cursor, this.#first) });
    }
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -this.#across, ArrowDown: this.#across }[event.key];
    if (!step || !this.#content.side && /Left|Right/.test(event.key)) return;
    event.preventDefault();
    this.point(this.#items.has(this.#cursor) ? this.#cursor + step : this.#first);
  }

  /**
   * Puts the cursor on a row, and brings that into view.
   * @param {number} position
   */
  point(position) {
    if (!this.#content) return;
    const { across, height, view } = this.#measure(this.#content), shown = Math.max(1, Math.floor(view / height)) * across;
    this.#cursor = Math.max(0, Math.min(position, this.#content.table.rows - 1));
    this.element.setAttribute("aria-activedescendant", `row${this.#cursor}`);
    if (this.#cursor < this.#first) this.scrollTo(this.#cursor);
    if (this.#cursor >= this.#first + shown) this.scrollTo(this.#cursor - shown + across);
    this.#draw(true);
  }
}

/**
 * @param {Content} content
 * @param {Row} row
 */
function tile({ table, side, caption }, row) {
  const text = row.cells[caption] ?? `Row ${row.row + 1}`;
  const face = table.gallery && row.picture >= 0
    ? picture(pictureAddress(table.gallery, row.picture, side), text)
    : el("span", "lost", table.ofFiles ? `.${row.cells.type}` : "No picture has this id.");
  const title = [row.mark, ...Object.entries(row.cells).slice(0, 16).map(([name, value]) => `${name}: ${value}`)].join("\n").trim();
  return el("figure", { title }, el("div", "face", face), el("figcaption", {}, row.mark ? `${text} (${row.mark})` : text));
}

/**
 * @param {Content} content
 * @param {Row} row
 * @param {number} position
 */
function line({ table }, row, position) {
  const cells = table.columns.map(({ name, role }) => {
    const vector = row.vectors?.[name];
    return el("span", { className: role, title: row.cells[name] }, vector ? sparkline(vector) : row.cells[name]);
  });
  const face = table.gallery && el("span", {}, row.picture >= 0 && picture(pictureAddress(table.gallery, row.picture, 32), ""));
  return el("div", "line", el("span", "number soft", String(position + 1)), face, ...cells, row.mark && el("em", {}, row.mark));
}
