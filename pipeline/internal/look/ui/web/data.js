import { ask, whenChanged } from "./api.js";
import { chooser } from "./chooser.js";
import { detail } from "./detail.js";
import { count, el, field, fill, link, menu, offer } from "./dom.js";
import { changed, current, dated, go, replace, showCommand } from "./route.js";
import { Rows } from "./rows.js";

const sizes = [["80", "Small"], ["128", "Medium"], ["256", "Large"], ["0", "Table"]];
const mostHistograms = 12;

/** @returns {import("./route.js").View} */
export function dataView() {
  const rows = new Rows(first => history.replaceState(null, "", changed({ at: first || "" })));
  const choice = chooser(message => current().params.ref || rows.fail(message));
  const where = field("where", "Filter, as in label == 'cat'", text => go({ where: text, at: "" }));
  const find = field("id", "Find an id", id => go({ id }));
  const sort = menu("Sort", value => go({ sort: value, at: "" }));
  const caption = menu("Caption", value => go({ caption: value }));
  const size = menu("Size", value => go({ size: value }));
  const summary = el("span", "summary"), notes = el("div", "notes"), histograms = el("aside", { ariaLabel: "Columns" });
  const opened = detail(position => rows.point(position));
  const load = whenChanged(message => {
    rows.fail(message);
    for (const part of [summary, notes, histograms]) fill(part);
  });
  const search = whenChanged(find.fail);

  /** @type {import("./api.js").Query} What the rows on screen were asked with. */
  let good = {};
  let total = 0;

  /**
   * @param {import("./route.js").Params} params
   * @param {AbortSignal} signal
   */
  async function show(params, signal) {
    /** @type {import("./api.js").Query} */
    const query = { ref: params.ref, run: params.run, where: params.where, sort: params.sort };
    where.fail();
    const table = await ask("table", query, signal).catch(async error => {
      query.where = good.ref === params.ref ? good.where : "";
      const before = await ask("table", query, signal);
      where.fail(error.message);
      return before;
    });
    const kept = query.where !== params.where && good.ref === params.ref;
    good = { ...query, run: table.run };
    total = table.rows;
    const labels = table.columns.filter(({ role }) => role === "label" || role === "number").map(({ name }) => name);
    const side = table.gallery ? Number(params.size ?? (table.ofFiles && table.total < 5 ? 256 : 128)) || 0 : 0;
    const under = params.caption ?? (labels.includes("id") ? "id" : labels[0] ?? "");
    offer(sort, [["", "As stored"], ...labels.flatMap(name => [[name, `${name} ↑`], [`-${name}`, `${name} ↓`]])], params.sort ?? "");
    offer(caption, labels.map(name => [name, `Caption: ${name}`]), under);
    offer(size, sizes, String(side));
    size.hidden = !table.gallery;
    caption.hidden = !side;
    find.element.hidden = !labels.includes("id");
    rows.show({ query: good, table, side, caption: under }, kept ? rows.first : Number(current().params.at) || 0);
    opened.update(good, current().params.open, total);

    const borrowed = table.gallery && table.gallery.ref !== table.ref ? table.gallery.ref : "";
    const amount = count(table.total, table.ofFiles ? "file" : "row");
    fill(summary, `${table.rows < table.total ? `${table.rows.toLocaleString("en")} of ` : ""}${amount}, ${table.size}`,
      borrowed && ` · pictures from ${borrowed}`);
    fill(notes, ...(table.notes ?? []).map(note => el("p", "caution", note)));
    showCommand(["show", dated(table.ref, params.run)], table.ofFiles ? {} : { where: query.where, sort: query.sort, images: borrowed });

    await new Promise(done => setTimeout(done, 300)); // the pictures come first
    await showHistograms(histograms, good, labels.filter(name => name !== "id" && name !== "sha256"), signal);
    const warning = await ask("freshness", good, signal);
    if (warning) notes.append(el("p", "caution", warning));
  }

  return {
    element: el("section", "data",
      el("header", {}, ...choice.elements, where.element, find.element, sort, caption, size, summary),
      notes, el("div", "body", rows.element, histograms), opened.element),
    update(params, state) {
      choice.update(params, state);
      where.show(params.where);
      if (!params.ref) return;
      const { ref, run, id } = params;
      load([ref, run, params.where, params.sort, params.size, params.caption, state.history], signal => show(params, signal));
      if (good.ref === ref) opened.update(good, params.open, total);
      search([id], async signal => {
        find.fail();
        if (!id) return;
        const at = await ask("find", { ref, run, where: good.ref === ref ? good.where : params.where, sort: params.sort, id }, signal);
        replace({ id: "", at, open: at });
      });
    },
  };
}

/**
 * @param {HTMLElement} panel
 * @param {import("./api.js").Query} query
 * @param {string[]} columns
 * @param {AbortSignal} signal
 */
async function showHistograms(panel, query, columns, signal) {
  const where = String(query.where ?? "");
  const within = (/** @type {string} */ clause) => where ? `${/\bor\b/.test(where) ? `(${where})` : where} and ${clause}` : clause;
  /** @type {import("./dom.js").Child[]} */
  const parts = [];
  for (const column of columns.slice(0, mostHistograms)) {
    const { bars, others } = await ask("histogram", { ...query, column }, signal);
    const most = Math.max(...(bars ?? []).map(bar => bar.count));
    if (!bars || others > 0 && most === 1 || bars.length === 1) continue;
    parts.push(el("h3", {}, column), ...bars.map(bar => {
      const item = link(changed({ where: bar.where ? within(bar.where) : where, at: "", open: "" }), column + bar.label,
        { className: "bar", title: bar.where }, el("span", {}, bar.label), el("span", "soft", bar.count.toLocaleString("en")));
      item.style.setProperty("--share", `${100 * bar.count / most}%`);
      return item;
    }), others > 0 && el("p", "soft", `And ${count(others, "other value")}.`));
  }
  const left = columns.length - mostHistograms;
  fill(panel, where && link(changed({ where: "", at: "" }), "clear", { className: "button" }, "Clear the filter"),
    ...parts, left > 0 && el("p", "soft", `And ${count(left, "more column")}: fovea show --stats.`));
}
