import { ask } from "./api.js";
import { compareView } from "./compare.js";
import { dataView } from "./data.js";
import { el, fill } from "./dom.js";
import { pipelineView } from "./pipeline.js";
import { plotView } from "./plot.js";
import { address, current } from "./route.js";
import { runsView } from "./runs.js";

/** @type {Record<string, () => import("./route.js").View>} */
const makers = { pipeline: pipelineView, data: dataView, plot: plotView, runs: runsView, compare: compareView };
const tabs = [...document.querySelectorAll("nav a")].map(tab => /** @type {HTMLAnchorElement} */ (tab));
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

let state = await ask("state", {});
let name = "";
/** @type {import("./route.js").View} */
let view;

function update() {
  const { view: wanted, params } = current();
  if (wanted !== name) {
    name = wanted;
    view = (Object.hasOwn(makers, name) ? makers[name] : pipelineView)();
    document.querySelector("main")?.replaceChildren(view.element);
  }
  const tab = name === "compare" ? "runs" : name;
  for (const each of tabs) {
    const own = each.hash.slice(1).split("?")[0];
    each.ariaCurrent = own === tab ? "page" : null;
    if (["data", "plot"].includes(own) && ["data", "plot"].includes(name)) {
      each.hash = address(own, { ref: params.ref, run: params.run, where: params.where });
    }
  }
  document.title = `${params.ref ?? tab} · ${state.project}`;
  byId("project").textContent = state.project;
  fill(byId("activity"), state.running && el("a", { href: "#pipeline", className: "state running" },
    state.open ? `Running: ${state.done} of ${state.open}` : "Running"));
  view.update(params, state);
}

async function poll() {
  try {
    if (!document.hidden) {
      state = await ask("state", {});
      update();
    }
  } catch {
    fill(byId("activity"), el("span", "state failed", "fovea ui has stopped"));
  }
  setTimeout(poll, 1000);
}

addEventListener("hashchange", update);
addEventListener("keydown", event => {
  if (event.key === "Escape" && event.target instanceof HTMLInputElement) event.target.blur();
  if (event.target === document.body && event.key.startsWith("Arrow")) {
    /** @type {HTMLElement | null} */ (document.querySelector(".rows, .changes"))?.focus();
  }
  const busy = event.target instanceof Element && event.target.closest("input, select, dialog");
  if (busy || event.ctrlKey || event.metaKey || event.altKey) return;
  tabs[Number(event.key) - 1]?.click();
  const input = { "/": "[name=where]", i: "[name=id]" }[event.key];
  if (input) {
    event.preventDefault();
    /** @type {HTMLElement | null} */ (document.querySelector(input))?.focus();
  }
});
byId("copy").onclick = () => navigator.clipboard.writeText(byId("command").innerText);
update();
setTimeout(poll, 1000);
