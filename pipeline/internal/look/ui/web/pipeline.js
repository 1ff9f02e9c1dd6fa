import { ask, pictureAddress, whenChanged } from "./api.js";
import { count, el, fill, link, notice, picture, svg } from "./dom.js";
import { address, changed, showCommand } from "./route.js";

/** @typedef {import("./api.js").Diagram} Diagram */

/** @type {Record<string, string>} */
const phrases = { run: "to run", maybe: "that may run", restore: "to restore" };

/** @returns {import("./route.js").View} */
export function pipelineView() {
  const heading = el("header"), notes = el("div", "notes"), graph = el("div", "graph");
  const about = el("div"), previews = el("div"), jobs = el("div", "jobs"), logNote = el("h3"), log = el("pre", { className: "log", tabIndex: 0 });
  const load = whenChanged(message => fill(graph, notice(message))), loadPreviews = whenChanged(() => {});
  let asked = 0, answered = 0, tick = 0;

  /**
   * @param {string | undefined} job
   * @param {AbortSignal} signal
   */
  async function showLog(job, signal) {
    log.hidden = logNote.hidden = !job;
    if (!job) return;
    const { text, note } = await ask("log", { job }, signal);
    const following = log.scrollTop + log.clientHeight >= log.scrollHeight - 20 || log.dataset.job !== job;
    log.dataset.job = job;
    fill(logNote, `Log of ${job} `, el("span", "soft", note));
    fill(log, text || "Nothing has been written to it.");
    if (following) log.scrollTop = log.scrollHeight;
  }

  return {
    element: el("section", "pipeline", heading, notes, el("div", "body", graph, el("aside", {}, about, previews, jobs, logNote, log))),
    update({ inside, stage, job }, state) {
      if (answered === asked) tick++; // a slow answer is waited for
      load([inside, stage, job, tick], async signal => {
        const again = asked === 0 ? 1 : "", own = ++asked;
        if (again) fill(graph, notice("Looking at the sources…"));
        try {
          const diagram = await ask("pipeline", { inside, stage, again }, signal);
          const chosen = job ?? (diagram.stage?.count === 1 || diagram.stage?.jobs[0]?.error ? diagram.stage.jobs[0].job : undefined);
          fill(heading, ...crumbs(inside, state.project), el("span", "summary", tally(diagram)));
          fill(notes, diagram.fault && el("pre", "caution", diagram.fault));
          fill(graph, drawing(diagram, stage), diagram.omitted > 0 && notice(`And ${count(diagram.omitted, "more stage")}: fovea graph.`));
          fill(about, ...introduction(diagram, state.running));
          fill(jobs, ...jobList(diagram, chosen));
          showCommand(chosen ? ["logs", chosen] : ["status", stage, ...(diagram.set ?? []).flatMap(value => ["--set", value])]);
          loadPreviews([diagram.stage?.name, state.history], each => showPreviews(previews, diagram.stage, each));
          await showLog(chosen, signal);
        } finally {
          answered = Math.max(answered, own);
        }
      });
    },
  };
}

/**
 * @param {string | undefined} inside
 * @param {string} project
 */
function crumbs(inside, project) {
  const names = inside?.split("/") ?? [];
  return [project, ...names].map((name, i) => link(address("pipeline", { inside: names.slice(0, i).join("/") }), name, { className: "crumb" }, name));
}

/** @param {Diagram} diagram */
function tally({ counts, set }) {
  const parts = Object.entries(counts).map(([state, n]) => `${n.toLocaleString("en")} ${phrases[state] ?? state}`);
  return parts.join(", ") + (set ? ` · with ${set.join(" ")}` : "");
}

/**
 * @param {Diagram} diagram
 * @param {string | undefined} chosen
 */
function drawing({ width, height, boxes, edges }, chosen) {
  const whole = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Stages" },
    ...edges.map(d => svg("path", { d })),
    ...boxes.map(box => {
      const href = {
        source: address("data", { ref: box.name }), study: address("pipeline", { inside: box.name }),
      }[box.kind] ?? changed({ stage: box.name === chosen ? "" : box.name, job: "" });
      const attributes = { href, class: `box ${box.kind} ${box.state}`, "data-key": box.name, "aria-current": String(box.name === chosen) };
      return svg("a", { ...attributes, transform: `translate(${box.x} ${box.y})` },
        svg("title", {}, `${box.name}: ${box.tally || "a source"}`), svg("rect", { width: box.width, height: 44, rx: 9 }),
        svg("circle", { cx: 13, cy: box.caption ? 15 : 22, r: 4 }), svg("text", { x: 23, y: box.caption ? 19 : 26 }, box.title),
        svg("text", { x: 23, y: 34, class: "caption" }, box.caption));
    }));
  whole.style.setProperty("--width", `${width}px`);
  return whole;
}

/**
 * @param {Diagram} diagram
 * @param {boolean} running
 */
function introduction({ stage, work }, running) {
  if (stage) return [el("h2", {}, stage.name, el("span", "soft", stage.uses ?? "command")), stage.doc && el("p", "soft", stage.doc)];
  if (work.length > 0) return [el("h2", {}, running ? "This run" : "What a run would do")];
  return [el("h2", {}, running ? "A run is deciding what to do" : "Up to date"), el("p", "soft", "Choose a stage for its outputs, jobs and logs.")];
}

/**
 * @param {Diagram} diagram
 * @param {string | undefined} chosen
 */
function jobList({ stage, work, counts }, chosen) {
  const jobs = stage?.jobs ?? work;
  const all = stage?.count ?? Object.entries(counts).reduce((sum, [state, n]) => sum + (state === "fresh" ? 0 : n), 0);
  return [...jobs.map(job => link(changed({ stage: job.stage, job: job.job }), job.job, { className: "job", ariaCurrent: String(job.job === chosen) },
    el("span", `state ${job.state}`, job.state), el("b", {}, job.job, job.vouched && el("span", "tag", job.vouched)),
    job.state === "running" && el("progress", job.percent ? { max: 100, value: job.percent } : {}),
    job.error && el("small", "error", job.error), ...(job.reasons ?? []).map(reason => el("small", {}, reason)))),
  all > jobs.length && el("p", "soft", `And ${count(all - jobs.length, "more job")}: fovea status --json.`)];
}

/**
 * @param {HTMLElement} panel
 * @param {import("./api.js").Stage | null} stage
 * @param {AbortSignal} signal
 */
async function showPreviews(panel, stage, signal) {
  panel.replaceChildren();
  for (const port of stage?.ports ?? []) {
    const ref = stage?.ports?.length === 1 ? stage.name : `${stage?.name}:${port}`;
    const size = el("span", "soft"), strip = el("div", "strip");
    panel.append(el("a", { className: "output", href: address("data", { ref }) }, el("h3", {}, `${port} `, size), strip));
    try {
      const { total, ofFiles, gallery, size: bytes, run, notes } = await ask("table", { ref }, signal);
      size.textContent = `${count(total, ofFiles ? "file" : "row")}, ${bytes}`;
      strip.before(...(notes ?? []).map(note => el("p", "caution", note)));
      if (gallery?.ref !== ref) continue;
      const rows = (await ask("rows", { ref, run, count: 12, labels: 1 }, signal)).filter(row => row.picture >= 0);
      strip.classList.toggle("single", rows.length === 1);
      fill(strip, ...rows.map(row => picture(pictureAddress(gallery, row.picture, rows.length === 1 ? 400 : 64), "")));
    } catch (error) {
      signal.throwIfAborted();
      size.textContent = /** @type {Error} */ (error).message;
    }
  }
}
