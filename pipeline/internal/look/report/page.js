"use strict";

/**
 * @param {string} selector
 * @param {ParentNode} root
 */
const all = (selector, root = document) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
// A row from an earlier run is never ranked with those of this one.
const isEarlier = (/** @type {Element} */ row) => row.matches(".earlier");
const bodyOf = (/** @type {HTMLElement} */ head) => /** @type {HTMLTableElement} */ (head.closest("table")).tBodies[0];

/**
 * The cell of a row that is under a heading.
 * @param {HTMLElement} head
 * @param {HTMLTableRowElement} row
 */
const under = (head, row) => row.cells[/** @type {HTMLTableCellElement} */ (head).cellIndex];

/** @param {ParentNode} root */
function fillPictures(root) {
  for (const image of all("img[data-same]:not([src])", root)) image.setAttribute("src", byId(image.dataset.same ?? "").getAttribute("src") ?? "");
  for (const log of all("pre.log", root)) log.scrollTop = log.scrollHeight;
}

/** @param {string} id */
function showGraph(id) {
  for (const graph of all(".graph")) graph.hidden = graph.id !== id;
  for (const tab of all(".tabs a")) tab.ariaCurrent = tab.getAttribute("href") === "#" + id ? "true" : null;
  byId(id).scrollLeft = (byId(id).scrollWidth - byId(id).clientWidth) / 2;
}

/** @type {HTMLElement | SVGElement | null} The link that opened a panel, which gets the focus back. */
let caller = null;

function follow() {
  const target = document.getElementById(location.hash.slice(1));
  all("main")[0].inert = Boolean(target?.matches("aside"));
  if (target?.matches("aside")) {
    fillPictures(target);
    target.focus();
  } else if (target?.matches(".graph")) {
    showGraph(target.id);
    target.scrollIntoView();
  } else if (location.hash === "#_") {
    caller?.focus({ preventScroll: true });
  }
}

/** @param {HTMLElement} head */
function sortBy(head) {
  const body = bodyOf(head), sign = head.ariaSort === "ascending" ? -1 : 1;
  const keyed = [...body.rows].map(row => {
    const text = under(head, row).dataset.value ?? under(head, row).innerText.trim();
    return { row, text, number: Number(text.replace(/%$/, "")), rank: 2 * Number(isEarlier(row)) + Number(["", "-", "NaN"].includes(text)) };
  });
  keyed.sort((a, b) => a.rank - b.rank || sign * (a.number - b.number || a.text.localeCompare(b.text, "en", { numeric: true })));
  for (const other of all("th", head.parentNode ?? head)) other.ariaSort = null;
  head.ariaSort = sign > 0 ? "ascending" : "descending";
  body.append(...keyed.map(({ row }) => row));
}

/**
 * A tint from least to greatest lets the eye run down a column.
 * @param {HTMLElement} head
 */
function tint(head) {
  const cells = [...bodyOf(head).rows].filter(row => !isEarlier(row)).map(row => under(head, row));
  const values = cells.map(cell => parseFloat(cell.textContent ?? ""));
  const known = values.filter(Number.isFinite), low = Math.min(...known), top = Math.max(...known);
  if (known.length < 3 || top === low || head.textContent === "value" || head.querySelector("small")) return;
  cells.forEach((cell, i) => Number.isFinite(values[i]) && cell.style.setProperty("--share", String(0.1 + 0.9 * (values[i] - low) / (top - low))));
}

/**
 * Undoes the percent-encoding of a job's name, and drops case and accents.
 * @param {string} text
 */
function plain(text) {
  const decoded = new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text") ?? "";
  return decoded.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

/** @param {string} query */
function find(query) {
  const most = 60, words = plain(query).split(/\s+/).filter(Boolean);
  const matches = (/** @type {Element} */ element) => words.every(word => plain(element.textContent ?? "").includes(word));
  for (const row of all("#index tr")) row.hidden = !matches(row);
  const titles = words.length ? all(".job h2").filter(matches) : [];
  const links = titles.slice(0, most).map(title =>
    Object.assign(document.createElement("a"), { href: "#" + title.parentElement?.id, textContent: title.textContent }));
  byId("found").replaceChildren(...links, titles.length > most ? `and ${titles.length - most} more` : "");
}

for (const box of all(".box")) {
  const edges = all(`[data-ends~="${box.dataset.box}"]`, box.parentNode ?? box);
  box.onmouseenter = box.onmouseleave = event => edges.forEach(edge => edge.classList.toggle("lit", event.type === "mouseenter"));
}
for (const head of all(".sortable th:not(.spread)")) {
  head.tabIndex = 0;
  head.onclick = () => sortBy(head);
  head.onkeydown = event => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    sortBy(head);
  };
}
all(".result th.number").forEach(tint);
for (const cell of all(".result td.text:last-child")) cell.dataset.verdict = cell.textContent ?? "";
byId("find").oninput = event => find(/** @type {HTMLInputElement} */ (event.target).value);
all("main")[0].onclick = event => {
  caller = /** @type {Element} */ (event.target).closest("a");
};
addEventListener("keydown", event => {
  if (event.key === "Escape" && document.querySelector("aside:target")) location.hash = "_";
});
addEventListener("hashchange", follow);
fillPictures(all("main")[0]);
showGraph("g0");
follow();
