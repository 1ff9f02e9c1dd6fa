import { ask, encode, whenChanged } from "./api.js";
import { count, el, field, fill, link, menu, notice, offer, picture, textTable } from "./dom.js";
import { address, changed, go, showCommand } from "./route.js";

/** @returns {import("./route.js").View} */
export function runsView() {
  const table = menu("Table", ref => go({ ref, sort: "", where: "" })), drawn = menu("Curves", curves => go({ curves }));
  const runs = field("runs", "Runs, as in 3..9 or 3,best", text => go({ runs: text }));
  const where = field("where", "Filter, as in accuracy > 0.9", text => go({ where: text }));
  const list = el("aside", { className: "history", ariaLabel: "Runs" }), tables = el("div", "tables"), curves = el("div", "paper");
  const loadList = whenChanged(message => fill(list, notice(message)));
  const load = whenChanged(message => tables.querySelector("table") ? where.fail(message) : fill(tables, notice(message)));
  /** @type {Map<number, number>} */
  const previous = new Map();

  /**
   * @param {import("./route.js").Params} params
   * @param {AbortSignal} signal
   */
  async function show(params, signal) {
    const names = (await ask("outputs", {}, signal) ?? []).filter(name => !/^[./]/.test(name)).map(name => [name]);
    offer(table, names, params.ref ?? "");
    for (const each of [where, runs]) each.fail();
    const found = await ask("experiment", { ref: params.ref, runs: params.runs, where: params.where, sort: params.sort }, signal).catch(async error => {
      await ask("experiment", { ref: params.ref, where: params.where, sort: params.sort }, signal);
      runs.fail(error.message);
    });
    if (!found) return;
    const plotted = params.curves ?? (found.curves || found.ref);
    offer(table, names, found.ref);
    offer(drawn, names.map(([name]) => [name, `Draw: ${name}`]), plotted);
    const head = (/** @type {string} */ name) => {
      const arrow = { [name]: " ↑", [`-${name}`]: " ↓" }[params.sort ?? ""] ?? "";
      return name === "paper" ? name : link(changed({ sort: params.sort === `-${name}` ? name : `-${name}` }), name, {}, name + arrow);
    };
    const cell = (/** @type {string} */ text, /** @type {number} */ column) =>
      column > 0 ? text : el("a", { href: address("data", { ref: found.ref, run: text }) }, `@${text}`);
    fill(tables, found.gaps && el("p", "caution", `Left out: ${found.gaps.join("; ")}.`),
      !found.ref && notice("No output is a table of metrics. Choose any table above, or a run to see what it changed."),
      ...(found.tables ?? []).map(each => textTable(each, head, cell)),
      found.more > 0 && el("p", "soft", `And ${count(found.more, "more row")}, which the command below gives with --format csv.`));
    const source = `curves?${encode({ ref: plotted, runs: params.runs, version: previous.size })}`;
    fill(curves, plotted && picture(source, `${plotted}, by run`));
    showCommand(found.ref ? ["show", found.ref] : ["history"], found.ref ? { runs: params.runs ?? "all", where: params.where, sort: params.sort } : {});
  }

  return {
    element: el("section", "runs", el("header", {}, table, drawn, runs.element, where.element),
      el("div", "body", el("div", "experiment", tables, curves), list)),
    update(params, state) {
      runs.show(params.runs);
      where.show(params.where);
      load([params, state.history], signal => show(params, signal));
      loadList([state.history], async signal => {
        const all = await ask("history", {}, signal);
        all.forEach((run, i) => previous.set(run.id, all[i + 1]?.id));
        fill(list, el("h2", {}, count(all.length, "run")), ...all.map(run => entry(run, previous.get(run.id))));
      });
    },
  };
}

/**
 * @param {import("./api.js").Run} run
 * @param {number | undefined} against
 */
function entry({ id, tag, started, failed, headlines, why }, against) {
  const href = against ? address("compare", { against, run: id }) : address("data", { run: id });
  const date = new Date(started).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return link(href, String(id), { className: "job", title: against ? `What changed since @${against}` : "" },
    el("span", `state ${failed ? "failed" : "fresh"}`, `@${id}`), el("span", "soft", date, tag && el("span", "tag", tag)),
    el("small", "why", why), headlines && el("small", {}, headlines.slice(0, 2).join(" · ")));
}
