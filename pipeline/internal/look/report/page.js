"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
// A row from an earlier run is never ranked with those of this one.
const earlier = row => row.matches(".earlier");

function fillPictures(root) {
  for (const image of all("img[data-same]:not([src])", root)) image.src = document.getElementById(image.dataset.same).src;
}

function showGraph(id) {
  for (const graph of all(".graph")) graph.hidden = graph.id !== id;
  for (const tab of all(".tabs a")) tab.ariaCurrent = tab.hash === "#" + id ? "true" : null;
  const graph = document.getElementById(id);
  graph.scrollLeft = (graph.scrollWidth - graph.clientWidth) / 2;
}

function follow() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.matches("aside")) fillPictures(target);
  if (target?.matches(".graph")) {
    showGraph(target.id);
    target.scrollIntoView();
  }
}

function sortBy(head) {
  const body = head.closest("table").tBodies[0];
  const sign = head.ariaSort === "ascending" ? -1 : 1;
  const text = row => row.cells[head.cellIndex].dataset.value ?? row.cells[head.cellIndex].textContent.trim();
  const number = row => Number(text(row).replace(/%$/, ""));
  const compare = (a, b) => number(a) - number(b) || text(a).localeCompare(text(b), "en", { numeric: true });
  for (const other of head.parentNode.cells) other.ariaSort = null;
  head.ariaSort = sign > 0 ? "ascending" : "descending";
  body.append(...[...body.rows].sort((a, b) => earlier(a) - earlier(b) || !text(a) - !text(b) || sign * compare(a, b)));
}

// A tint from least to greatest lets the eye run down a column.
function tint(head) {
  const cells = [...head.closest("table").tBodies[0].rows].filter(row => !earlier(row)).map(row => row.cells[head.cellIndex]);
  const values = cells.map(cell => parseFloat(cell.textContent));
  const known = values.filter(Number.isFinite), low = Math.min(...known), top = Math.max(...known);
  if (known.length < 3 || top === low || head.textContent === "value" || head.querySelector("small")) return;
  cells.forEach((cell, i) => Number.isFinite(values[i]) && cell.style.setProperty("--share", 0.1 + 0.9 * (values[i] - low) / (top - low)));
}

function find(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = element => words.every(word => element.textContent.toLowerCase().includes(word));
  for (const row of all("#index tr")) row.hidden = !matches(row);
  const titles = words.length ? all(".job h2").filter(matches).slice(0, 60) : [];
  const links = titles.map(title => Object.assign(document.createElement("a"), { href: "#" + title.parentNode.id, textContent: title.textContent }));
  document.getElementById("found").replaceChildren(...links);
}

for (const box of all(".box")) {
  const light = on => all(`[data-ends~="${box.dataset.box}"]`, box.parentNode).forEach(edge => edge.classList.toggle("lit", on));
  box.onmouseenter = () => light(true);
  box.onmouseleave = () => light(false);
}
for (const head of all(".sortable th:not(.spread)")) head.onclick = () => sortBy(head);
all(".result th.number").forEach(tint);
document.getElementById("find").oninput = event => find(event.target.value);
addEventListener("keydown", event => {
  if (event.key === "Escape" && document.querySelector("aside:target")) location.hash = "_";
});
addEventListener("hashchange", follow);
fillPictures(document.querySelector("main"));
showGraph("g0");
follow();
