import { ask, whenChanged } from "./api.js";
import { chooser } from "./chooser.js";
import { detail } from "./detail.js";
import { count, el, field, fill, menu, offer } from "./dom.js";
import { current, dated, go, showCommand } from "./route.js";
import { Rows } from "./rows.js";
import { Scatter } from "./scatter.js";

/**
 * What an axis could show, the likeliest first: the components of long vectors or the entries of short ones, and
 * then the numbers, fractions ahead.
 * @param {import("./api.js").Column[]} columns
 * @param {import("./api.js").Row | undefined} first
 */
function candidates(columns, first) {
  const entries = columns.filter(({ role }) => role === "vector").flatMap(({ name, term }) => {
    const components = first?.vectors?.[name] ? [1, 2].map(k => term.replace(/(`?)$/, `.pc${k}$1`)) : [];
    return [...components, `${term}[0]`, `${term}[1]`];
  });
  const numbers = columns.filter(({ role }) => role === "number");
  const terms = [...numbers.filter(({ type }) => type.startsWith("float")), ...numbers].map(({ term }) => term);
  return [...new Set([...entries, ...terms, "index()"])];
}

/** @returns {import("./route.js").View} */
export function plotView() {
  const rows = new Rows(), scatter = new Scatter(box => go({ box: box.join() }));
  const choice = chooser(message => rows.fail(message));
  const axes = ["x", "y"].map(name => field(name, `${name}: a column or an expression`, text => go({ [name]: text, box: "" })));
  const where = field("where", "Filter, as in label == 'cat'", text => go({ where: text }));
  const colour = menu("Colour", value => go({ colour: value || "none" }));
  const known = el("datalist", { id: "terms" }), summary = el("span", "summary"), picked = el("h3"), notes = el("div", "notes");
  for (const axis of axes) axis.input.setAttribute("list", known.id);
  const opened = detail(position => rows.point(position));
  const load = whenChanged(message => rows.fail(message)), loadPoints = whenChanged(axes[0].fail);
  /** @type {import("./api.js").Query} */
  let query = {};
  let total = 0;

  /**
   * @param {import("./route.js").Params} params
   * @param {AbortSignal} signal
   */
  async function show(params, signal) {
    const whole = await ask("table", { ref: params.ref, run: params.run }, signal), { ref, run } = whole;
    where.fail();
    const passes = await ask("table", { ref, run, where: params.where }, signal).catch(error => where.fail(error.message));
    if (!passes && query.ref === ref) return;
    if (!passes) params = { ...params, where: "" };
    const [first] = await ask("rows", { ref, run, count: 1 }, signal);
    const terms = candidates(whole.columns, first), x = params.x ?? terms[0], y = params.y ?? terms[1] ?? terms[0];
    const labels = whole.columns.filter(({ role }) => role === "label" || role === "number").map(({ name }) => name);
    const shade = params.colour ?? ["label", "class"].find(name => labels.includes(name)) ?? "";
    fill(known, ...terms.map(value => el("option", { value })));
    fill(notes, ...(whole.notes ?? []).map(note => el("p", "caution", note)));
    axes.forEach((axis, i) => axis.show([x, y][i]));
    offer(colour, [["", "One colour"], ...labels.map(name => [name, `Colour: ${name}`])], shade === "none" ? "" : shade);
    loadPoints([ref, run, params.where, x, y, shade], async own => {
      for (const axis of axes) axis.fail();
      const points = await ask("points", { ref, run, where: params.where, x, y, colour: shade }, own).catch(async error => {
        await ask("points", { ref, run, x, y: x }, own);
        axes[1].fail(error.message);
      });
      if (!points) return;
      scatter.show(points);
      fill(summary, count(points.x.length, "point"), points.x.length < points.of && `, evenly from ${count(points.of, "row")}`);
    });

    const box = params.box?.split(",").map(Number) ?? [];
    scatter.mark(box);
    const bounds = box.map((value, i) => `(${[x, y][i >> 1]}) ${i % 2 ? "<=" : ">="} ${value}`.replace(/^\(([\w.[\]]+)\)/, "$1"));
    query = { ref, run, where: [...params.where ? [`(${params.where})`] : [], ...bounds].join(" and ") };
    const table = await ask("table", query, signal);
    total = table.rows;
    fill(picked, box.length ? `${count(total, "row")} in the box` : "Drag a box around some points to see their rows");
    rows.show({ query, table, side: table.gallery ? 96 : 0, caption: labels.includes(shade) ? shade : labels[0] }, 0);
    opened.update(query, current().params.open, total);
    const images = table.gallery?.ref === ref ? "" : table.gallery?.ref;
    const same = box.length > 0 || !params.x && !params.y && !params.colour; // fovea show chooses its own axes
    showCommand(["show", dated(ref, params.run)], { where: query.where, images: box.length ? images : "", png: same ? "plot.png" : "" });
  }

  return {
    element: el("section", "plot",
      el("header", {}, ...choice.elements, ...axes.map(axis => axis.element), colour, where.element, summary, known),
      notes, el("div", "body", scatter.element, el("div", "picked", picked, rows.element)), opened.element),
    update(params, state) {
      choice.update(params, state);
      where.show(params.where);
      const { open, ...others } = params;
      if (params.ref) load([others, state.history], signal => show(params, signal));
      if (query.ref) opened.update(query, open, total);
    },
  };
}
