// One row, large, and the same row at the other stages.
import { ask, encode, pictureAddress, whenChanged } from "./api.js";
import { brief, count, el, fill, notice, picture, sparkline, svg } from "./dom.js";
import { address, current, dated, go, replace } from "./route.js";

/** @typedef {import("./api.js").Detail} Detail */

/** @param {(position: number) => void} moved */
export function detail(moved) {
  const title = el("h2"), stage = el("div", "stage"), facts = el("div", "facts"), trail = el("div", "trail");
  let position = 0, total = 0;
  const step = (/** @type {number} */ by) => replace({ open: Math.max(0, Math.min(position + by, total - 1)) });
  const element = el("dialog", { ariaLabel: "One row" },
    el("header", {}, title,
      el("button", { ariaLabel: "Previous", onclick: () => step(-1) }, "←"),
      el("button", { ariaLabel: "Next", onclick: () => step(1), autofocus: true }, "→"),
      el("button", { ariaLabel: "Close", onclick: () => go({ open: "" }) }, "×")),
    el("div", "body", stage, facts), trail);
  element.oncancel = event => {
    event.preventDefault();
    go({ open: "" });
  };
  element.onkeydown = event => {
    if (!event.altKey && /^Arrow(Left|Right)$/.test(event.key)) step(event.key === "ArrowLeft" ? -1 : 1);
  };
  const load = whenChanged(message => {
    fill(stage, notice(message));
    for (const part of [facts, trail]) fill(part);
  });
  return {
    element,
    /**
     * @param {import("./api.js").Query} query
     * @param {string | undefined} open a position among its rows
     * @param {number} rows
     */
    update(query, open, rows) {
      total = rows;
      // A run that ends leaves an open row alone, since its position may now be another's.
      load([{ ...query, run: current().params.run }, open], async signal => {
        if (open === undefined) return element.close();
        position = Number(open) || 0;
        if (!element.open) element.showModal();
        moved(position);
        const row = await ask("row", { ...query, at: position }, signal);
        if (!row) throw new Error("There is no such row.");
        const place = `${(position + 1).toLocaleString("en")} of ${total.toLocaleString("en")} in ${dated(row.ref, row.run)}`;
        fill(title, row.file ?? row.id ?? `Row ${row.row + 1}`, el("span", "soft", place));
        stage.replaceChildren(...large(row, signal));
        stage.hidden = stage.childElementCount === 0;
        fill(facts, row.mark && el("p", "caution", row.mark), cellList({ ...row, cells: { ...row.cells, ...row.whole } }, row.columns.map(({ name }) => name)));
        await showTrail(trail, row, signal);
      });
    },
  };
}

/**
 * @param {import("./api.js").Scale} scale
 */
export const scaleText = ({ black, white }) => `black is ${brief(black)}, white ${brief(white)}`;

/**
 * @param {Detail} row
 * @param {AbortSignal} signal
 * @returns {Node[]}
 */
function large(row, signal) {
  const { gallery, image } = row;
  if (row.fault) return [notice(row.fault)];
  if (row.file && /\.html?$/i.test(row.file)) {
    const frame = el("iframe", { title: row.file });
    frame.setAttribute("sandbox", "");
    frame.src = `file?${encode({ ref: row.ref, run: row.run, row: row.row })}`;
    return [frame, el("p", "readout", "Its scripts do not run here. To run them, export it.")];
  }
  if (row.text) return [el("pre", {}, row.text)];
  if (!gallery) return row.file ? [notice("It is no picture and no short text. Get it with fovea export.")] : [];
  const shown = picture(pictureAddress(gallery, row.picture, 1600), row.id ?? "");
  if (!image) return [el("div", "frame paper", shown)];

  const { width, height, landmarks = [] } = image;
  const marks = svg("svg", { viewBox: `-0.5 -0.5 ${width} ${height}` },
    svg("path", { d: landmarks.map((x, i) => i % 2 || x === null ? "" : `M${x} ${landmarks[i + 1]}h0`).join("") }));
  const canvas = el("div", "canvas", shown, marks), frame = el("div", "frame", canvas);
  canvas.style.setProperty("--ratio", String(width / height));
  const about = [`${height} × ${width}${image.channels === 3 ? " × 3" : ""} ${image.dtype}`];
  if (image.scale.black !== 0 || image.scale.white !== 255) about.push(scaleText(image.scale));
  if (landmarks.length) about.push(count(landmarks.length / 2, "landmark"));
  if (!row.own) about.push(`from ${gallery.ref}`);
  const value = el("b");
  const read = whenChanged(() => value.replaceChildren());
  const shares = (/** @type {MouseEvent} */ event) => {
    const box = canvas.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  };
  canvas.onmousemove = event => {
    const [x, y] = shares(event).map((share, i) => Math.max(0, Math.floor(Math.min(share, 0.99999) * [width, height][i])));
    read([x, y], async own => {
      const samples = await ask("pixel", { ...gallery, row: row.picture, x, y }, AbortSignal.any([signal, own]));
      value.textContent = `x ${x}, y ${y}: ${samples.join(", ")}`;
    });
  };
  canvas.onclick = event => {
    const [x, y] = shares(event), zoomed = Math.max(width, 3 * canvas.clientWidth);
    canvas.style.width = canvas.classList.toggle("zoomed") ? `${zoomed}px` : "";
    if (Math.max(width, height) > 1600) shown.src = pictureAddress(gallery, row.picture, 8192);
    frame.scrollTo(x * canvas.clientWidth - frame.clientWidth / 2, y * canvas.clientHeight - frame.clientHeight / 2);
  };
  return [frame, el("p", "readout", about.join(" · "), value)];
}

/**
 * A vector whose length is a square may be a filtered picture, so it is drawn as one too.
 * @param {import("./api.js").Vector} vector
 * @param {string} shape as in f64[784]
 */
function drawn(vector, shape) {
  const side = Math.sqrt(vector.length);
  if (side < 16 || side % 1 || !shape.endsWith(`[${vector.length}]`)) return [sparkline(vector)];
  const most = Math.max(...vector.map(x => Math.abs(x ?? 0))) || 1, pixels = new ImageData(side, side);
  vector.forEach((x, i) => {
    const share = Math.abs(x ?? 0) / most, ink = (x ?? 0) < 0 ? [33, 102, 172] : [178, 24, 43];
    pixels.data.set([...ink.map(level => 247 + share * (level - 247)), 255], 4 * i);
  });
  const canvas = el("canvas", { width: side, height: side, title: `As ${side} × ${side}, from ${brief(-most)} (blue) to ${brief(most)} (red)` });
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  return [canvas, sparkline(vector)];
}

/**
 * @param {import("./api.js").Row} row
 * @param {string[]} names
 */
function cellList(row, names) {
  return el("dl", {}, ...names.filter(name => row.cells[name] !== "[]").flatMap(name => {
    const vector = row.vectors?.[name];
    return [el("dt", { title: name }, name),
      el("dd", vector ? "vector" : "", row.cells[name] || "(empty)", ...vector ? drawn(vector, row.cells[name]) : [])];
  }));
}

/**
 * Each stage shows its picture, and the columns that it has added or changed.
 * @param {HTMLElement} strip
 * @param {Detail} from
 * @param {AbortSignal} signal
 */
async function showTrail(strip, from, signal) {
  const { id, run } = from;
  if (id === undefined) return fill(strip, el("p", "soft", "It has no column id, by which to find this row at other stages."));
  const { refs, more } = await ask("trail", { ref: from.ref, run, row: from.row }, signal);
  const lookUp = (/** @type {string} */ ref) => ask("row", { ref, run, id }, signal).catch(error => String(error.message));
  /** @type {Record<string, string>} */
  const seen = { id };
  const absent = [];
  strip.replaceChildren();
  for (const ref of refs) {
    const row = await lookUp(ref);
    signal.throwIfAborted();
    if (typeof row === "string") {
      strip.append(el("div", "card", el("h3", {}, ref), el("span", "lost", row)));
    } else if (row?.row === -1) {
      absent.push(ref);
    } else if (row) {
      const spelt = (/** @type {string} */ name) => row.cells[name] + (row.vectors?.[name] ?? "");
      const added = row.file ? [] : Object.keys(row.cells).filter(name => seen[name] !== spelt(name) && !["height", "width"].includes(name));
      for (const name of added) seen[name] = spelt(name);
      strip.append(card(row, added.slice(0, 6), id));
    }
  }
  const gaps = [absent.length > 0 && `Not in ${absent.join(", ")}.`, more > 0 && `${count(more, "further stage")} left out.`];
  strip.append(el("p", "soft", ...gaps.map(gap => gap && `${gap} `)));
}

/**
 * @param {Detail} row
 * @param {string[]} columns
 * @param {string} id
 */
function card(row, columns, id) {
  const { image, gallery } = row;
  const face = row.own && gallery && el("div", "face", picture(pictureAddress(gallery, row.picture, 128), row.ref));
  const isScaled = image && (image.scale.black !== 0 || image.scale.white !== 255);
  return el("a", { className: "card", href: address("data", { ref: row.ref, run: row.run, id }) },
    el("h3", { title: row.ref }, row.ref), row.fault ? el("span", "lost", row.fault) : face,
    image && el("small", { title: isScaled ? scaleText(image.scale) : "" }, `${image.height} × ${image.width} ${row.cells.type ?? image.dtype}`),
    cellList(row, columns));
}
