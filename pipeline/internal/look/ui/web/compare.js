// Two runs: the rows and pictures that differ, beside the edit.
import { ask, pictureAddress, whenChanged } from "./api.js";
import { scaleText } from "./detail.js";
import { count, el, fill, link, menu, notice, offer, picture, sparkline, textTable } from "./dom.js";
import { address, changed, go, showCommand } from "./route.js";

/** @typedef {import("./api.js").Changes} Changes */

/** @returns {import("./route.js").View} */
export function compareView() {
  const menus = ["against", "run"].map((name, i) => menu(["Before", "After"][i], id => go({ [name]: id, ref: "", kind: "" })));
  const output = menu("Output", ref => go({ ref, kind: "" }));
  const kinds = el("span", "kinds"), cause = el("aside", { className: "cause", ariaLabel: "The edit" });
  const pairs = el("div", "pairs"), end = el("p", "soft end"), changes = el("div", { className: "changes", tabIndex: 0 }, pairs, end);
  const fail = (/** @type {string} */ message) => fill(end, notice(message));
  const loadRuns = whenChanged(fail), load = whenChanged(fail), loadChanges = whenChanged(fail);

  /**
   * Goes on while the end of the list is near the screen.
   * @param {import("./api.js").Query} query
   * @param {AbortSignal} signal
   */
  async function showChanges(query, signal) {
    pairs.replaceChildren();
    fill(end, "Comparing…");
    for (let from = 0, of = 1; from < of;) {
      const found = await ask("changes", { ...query, from }, signal);
      ({ next: from, of } = found);
      const tabs = [["changed", "Changed"], ["added", `${count(found.added, "row")} added`], ["removed", `${found.removed.toLocaleString("en")} removed`]];
      fill(kinds, ...tabs.map(([kind, text]) => link(changed({ kind }), kind, { ariaCurrent: String(kind === (query.kind ?? "changed")) }, text)));
      pairs.append(...(found.changes ?? []).map(change => pair(change, found, query)));
      const matched = found.key?.length ? `by ${found.key.join(", ")}` : "by position";
      fill(end, from < of ? `Compared ${from.toLocaleString("en")} of ${count(of, "row")} that may differ…`
        : `${count(pairs.childElementCount, "row")} ${query.kind ?? "changed"}, matched ${matched}. ${(found.schema ?? []).join("; ")}`);
      if (from === of && !query.kind && pairs.childElementCount === 0 && found.added + found.removed > 0) {
        return showChanges({ ...query, kind: found.added ? "added" : "removed" }, signal);
      }
      await new Promise(near => new IntersectionObserver(([seen], observer) => {
        if (!seen.isIntersecting && !signal.aborted) return;
        observer.disconnect();
        near(undefined);
      }, { root: changes, rootMargin: "600px" }).observe(end));
    }
  }

  return {
    element: el("section", "compare", el("header", {}, menus[0], "→", menus[1], output, kinds), el("div", "body", changes, cause)),
    update({ against, run, ref, kind }, state) {
      loadRuns([against, run, state.history], async signal => {
        const all = (await ask("history", { brief: 1 }, signal)).map(({ id, tag }) => [String(id), `@${id} ${tag ?? ""}`]);
        menus.forEach((each, i) => offer(each, all, [against, run][i] ?? ""));
      });
      load([against, run, ref, kind, state.history], async signal => {
        const diff = await ask("diff", { against, run }, signal), chosen = ref ?? diff.outputs?.[0];
        fill(cause, ...explanation(diff));
        offer(output, (diff.outputs ?? []).map(name => [name]), chosen ?? "");
        output.hidden = !chosen;
        showCommand(["diff", `${chosen ?? ""}@${against}`, `${chosen ?? ""}@${run}`]);
        loadChanges([against, run, chosen, kind], async own => {
          for (const part of [pairs, kinds]) fill(part);
          if (!chosen) throw new Error("No output that both runs have differs.");
          await showChanges({ ref: chosen, against, run, kind }, own);
        });
      });
    },
  };
}

/** @param {import("./api.js").RunDiff} diff */
function explanation({ params, sources, edits, jobs, tally, metrics }) {
  const unexplained = (sources ?? []).filter(text => !edits?.some(({ name }) => text === `./${name} changed`));
  const styles = { "+": "added", "-": "removed", "@": "soft" };
  return [
    el("h2", {}, "The edit"), !params && !sources && !edits && el("p", "soft", "No param and no source differs."),
    ...[...params ?? [], ...unexplained].map(text => el("p", "code", text)),
    ...(edits ?? []).flatMap(({ name, lines }) => [el("h3", {}, name),
      el("pre", "edit", ...lines.map(line => el("div", styles[/** @type {"+"} */ (line[0])] ?? "", line)))]),
    el("h3", {}, "Jobs ", el("span", "soft", tally)),
    ...(jobs ?? []).map(job => el("div", "job", el("span", `state ${job.How}`, job.How), el("b", {}, job.Name, job.Jobs > 1 && ` ×${job.Jobs}`),
      ...(job.Reasons ?? []).map(reason => el("small", {}, reason)))),
    ...(metrics ?? []).map(table => textTable(table)),
  ];
}

/**
 * @param {import("./api.js").Change} change
 * @param {Changes} found
 * @param {import("./api.js").Query} query
 */
function pair({ sides, columns, where, scales }, { galleries, key }, query) {
  const any = /** @type {import("./api.js").Row} */ (sides[1] ?? sides[0]);
  const name = key?.length ? key.map(column => any.cells[column]).join(" · ") : `Row ${any.row + 1}`;
  const cells = (columns ?? Object.keys(any.cells)).filter(column => column in any.cells && !key?.includes(column) && column !== "sha256");
  const mostCells = 4, side = any.cells.sha256 ? 320 : 128;
  const halves = sides.map((row, i) => {
    if (!row) return undefined;
    const gallery = galleries[i], scale = scales[i], run = [query.against, query.run][i];
    const place = row.cells.id ? { id: row.whole?.id ?? row.cells.id, where } : where ? { where, open: 0 } : { open: row.row };
    return el("a", { href: address("data", { ref: query.ref, run, ...place }), title: `In run @${run}` },
      gallery && row.picture >= 0 && el("div", "face", picture(pictureAddress(gallery, row.picture, side), `${name} in @${run}`)),
      scale && el("small", {}, scaleText(scale)),
      ...cells.slice(0, mostCells).filter(column => row.cells[column] !== "[]").map(column => {
        const vector = row.vectors?.[column];
        const whole = row.whole?.[column] ?? row.cells[column], text = sides[0]?.cells[column] === sides[1]?.cells[column] ? whole : row.cells[column];
        return el("small", { title: `${column}: ${whole}` }, el("span", "soft", `${column} `), vector ? sparkline(vector) : text);
      }),
      cells.length > mostCells && el("small", "soft", `and ${cells.length - mostCells} more`));
  });
  return el("figure", side > 128 ? "wide" : "", el("figcaption", { title: name }, name), el("div", "halves", ...halves));
}
