// A scatter on a canvas, in which a drag picks a box.
import { brief, el, fill } from "./dom.js";

const inks = ["#3d7fc1", "#e8862f", "#3fa45b", "#d9534f", "#9573c8", "#a1705a", "#de77b5", "#1fb0bd", "#b1a727", "#5b6bd6", "#9aa0a6"];
const shades = Array.from({ length: 32 }, (_, i) => `oklch(${0.42 + 0.42 * i / 31} 0.15 ${300 - 200 * i / 31})`);
const margin = { left: 58, right: 14, top: 12, bottom: 28 };

/** @param {import("./api.js").Vector} values */
function extent(values) {
  let low = Infinity, high = -Infinity;
  for (const x of values) {
    low = Math.min(low, x ?? low);
    high = Math.max(high, x ?? high);
  }
  return low > high ? [0, 1] : [low, high];
}

/**
 * Maps values to pixels and back, with round numbers to mark.
 * @param {import("./api.js").Vector} values
 * @param {number} from
 * @param {number} to
 */
function axis(values, from, to) {
  const [least, most] = extent(values), spare = (most - least) * 0.04 || 0.5, low = least - spare, length = most + spare - low;
  const rough = length / Math.max(2, Math.abs(to - from) / 80), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => factor * power >= rough) ?? 10);
  const ticks = Array.from({ length: Math.floor(length / step) + 1 }, (_, i) => (Math.ceil(low / step) + i) * step);
  return {
    ticks: ticks.filter(tick => tick <= low + length),
    place: (/** @type {number} */ x) => from + (x - low) / length * (to - from),
    // To a thousandth of a step, so that a filter made from it is short.
    value: (/** @type {number} */ pixel) => Number((Math.round((low + (pixel - from) / (to - from) * length) / power * 1e3) * power / 1e3).toPrecision(12)),
  };
}

export class Scatter {
  #canvas = el("canvas", { role: "img", ariaLabel: "Scatter plot" });
  #band = el("div", { className: "band", hidden: true });
  #legend = el("div", "legend");
  element = el("div", "scatter", el("div", "area", this.#canvas, this.#band), this.#legend);
  /** @type {import("./api.js").Points} */
  #points = { x: [], y: [], of: 0 };
  /** @type {number[]} The least and greatest x, and then y. */
  #box = [];
  #axes = [axis([], 0, 1), axis([], 0, 1)];

  /** @param {(box: number[]) => void} picked is given no numbers after a click */
  constructor(picked) {
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#draw();
    this.#canvas.onpointerdown = start => {
      const spans = (/** @type {PointerEvent} */ end) => [[start.offsetX, end.offsetX], [start.offsetY, end.offsetY]];
      const boxTo = (/** @type {PointerEvent} */ end) => spans(end).flatMap((span, i) => span.map(this.#axes[i].value).sort((a, b) => a - b));
      this.#canvas.setPointerCapture(start.pointerId);
      this.#canvas.onpointermove = move => this.mark(boxTo(move));
      this.#canvas.onpointerup = end => {
        this.#canvas.onpointermove = this.#canvas.onpointerup = null;
        this.mark(spans(end).some(([a, b]) => Math.abs(a - b) > 3) ? boxTo(end) : []);
        picked(this.#box);
      };
    };
  }

  /** @param {import("./api.js").Points} points */
  show(points) {
    this.#points = points;
    const swatch = (/** @type {string} */ colour, /** @type {string} */ text) => {
      const item = el("span", "state", text);
      item.style.setProperty("--state", colour);
      return item;
    };
    const ends = points.colours && !points.levels ? extent(points.colours) : [];
    fill(this.#legend, ...(points.levels ?? []).map((level, i) => swatch(inks[i], level)), ...ends.map((end, i) => swatch(shades[31 * i], brief(end))));
    this.#draw();
  }

  /** @param {number[]} box */
  mark(box) {
    this.#box = box;
    this.#band.hidden = box.length !== 4;
    const [left, right, bottom, top] = box.map((value, i) => this.#axes[i >> 1].place(value));
    Object.assign(this.#band.style, { left: `${left}px`, top: `${top}px`, width: `${right - left}px`, height: `${bottom - top}px` });
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#canvas, pen = this.#canvas.getContext("2d");
    if (!pen || !width) return;
    const { x, y, colours, levels } = this.#points;
    const across = axis(x, margin.left, width - margin.right), up = axis(y, height - margin.bottom, margin.top);
    this.#axes = [across, up];
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "11px system-ui, sans-serif", fillStyle: getComputedStyle(this.#canvas).color, textBaseline: "middle" });
    for (const tick of across.ticks) {
      Object.assign(pen, { globalAlpha: 1, textAlign: "center" }).fillText(String(Number(tick.toPrecision(12))), across.place(tick), height - 14);
      Object.assign(pen, { globalAlpha: 0.18 }).fillRect(Math.round(across.place(tick)), margin.top, 1, height - margin.top - margin.bottom);
    }
    for (const tick of up.ticks) {
      Object.assign(pen, { globalAlpha: 1, textAlign: "right" }).fillText(String(Number(tick.toPrecision(12))), margin.left - 8, up.place(tick));
      Object.assign(pen, { globalAlpha: 0.18 }).fillRect(margin.left, Math.round(up.place(tick)), width - margin.left - margin.right, 1);
    }

    const radius = Math.max(1, Math.min(4, 120 / Math.sqrt(x.length))), [low, high] = extent(colours ?? []);
    pen.globalAlpha = x.length > 20000 ? 0.45 : 0.8;
    x.forEach((value, i) => {
      const other = y[i], colour = colours ? colours[i] : 0;
      if (value === null || other === null) return;
      pen.fillStyle = colour === null ? inks[10] : levels || !colours ? inks[colour] : shades[Math.round(31 * (colour - low) / (high - low))];
      if (radius < 2) return pen.fillRect(across.place(value) - radius, up.place(other) - radius, 2 * radius, 2 * radius);
      pen.beginPath();
      pen.arc(across.place(value), up.place(other), radius, 0, 2 * Math.PI);
      pen.fill();
    });
    this.mark(this.#box);
  }
}
