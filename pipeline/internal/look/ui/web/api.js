// What the server answers. Go writes an empty list as null.

/**
 * @typedef {Record<string, string | number | undefined>} Query
 * @typedef {{project: string, running: boolean, latest: number, history: string, done: number, open: number}} State
 * @typedef {{ref: string, run: number, against?: number, digest: string}} Gallery
 * @typedef {{name: string, type: string, role: "label" | "number" | "vector" | "other", term: string}} Column
 * @typedef {{ref: string, run: number, rows: number, total: number, size: string, columns: Column[], ofFiles: boolean,
 *   gallery: Gallery | null, notes?: string[]}} Description
 * @typedef {(number | null)[]} Vector
 * @typedef {{row: number, picture: number, cells: Record<string, string>, whole?: Record<string, string>,
 *   vectors?: Record<string, Vector>, mark?: string}} Row
 * @typedef {{black: number | null, white: number | null}} Scale
 * @typedef {{height: number, width: number, channels: number, dtype: string, scale: Scale, landmarks?: Vector}} Picture
 * @typedef {Row & {ref: string, run: number, columns: Column[], id?: string, gallery: Gallery | null, own: boolean,
 *   image: Picture | null, file?: string, text?: string, fault?: string}} Detail
 * @typedef {{job: string, stage: string, state: string, percent?: number, reasons?: string[], error?: string, vouched?: string}} Job
 * @typedef {{name: string, title: string, caption: string, kind: string, state: string, tally: string,
 *   x: number, y: number, width: number}} Box
 * @typedef {{name: string, uses?: string, doc?: string, ports?: string[], jobs: Job[], count: number}} Stage
 * @typedef {{width: number, height: number, boxes: Box[], edges: string[], set?: string[], fault?: string, work: Job[],
 *   counts: Record<string, number>, stage: Stage | null, omitted: number}} Diagram
 * @typedef {{x: Vector, y: Vector, colours?: Vector, levels?: string[], of: number}} Points
 * @typedef {{Title: string, Heads: {Name: string, Role: string}[], Rows: string[][] | null}} TextTable
 * @typedef {{id: number, tag?: string, started: string, failed: number, headlines: string[] | null, why: string}} Run
 * @typedef {{params: string[] | null, sources: string[] | null, edits: {name: string, lines: string[]}[] | null, tally: string,
 *   jobs: {How: string, Name: string, Jobs: number, Reasons: string[] | null}[] | null, metrics: TextTable[] | null,
 *   outputs: string[] | null}} RunDiff
 * @typedef {{sides: (Row | null)[], columns: string[] | null, where?: string, scales: (Scale | null)[]}} Change
 * @typedef {{key: string[] | null, schema: string[] | null, galleries: (Gallery | null)[], added: number, removed: number,
 *   changes: Change[] | null, next: number, of: number}} Changes
 *
 * @typedef {{
 *   state: State, pipeline: Diagram, log: {text: string, note: string}, outputs: string[] | null, freshness: string,
 *   table: Description, rows: Row[], find: number, row: Detail | null, pixel: string[], trail: {refs: string[], more: number},
 *   histogram: {bars: {label: string, count: number, where: string}[] | null, others: number}, points: Points,
 *   history: Run[], diff: RunDiff, changes: Changes,
 *   experiment: {ref: string, curves: string, tables: TextTable[] | null, more: number, gaps?: string[]},
 * }} Answers
 */

/**
 * Leaves out what is empty.
 * @param {Query} query
 */
export function encode(query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}

/**
 * @param {string} address
 * @param {AbortSignal} [signal]
 */
export async function get(address, signal) {
  const response = await fetch(address, { signal });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[Name]>}
 */
export async function ask(name, query, signal) {
  const answer = await (await get(`api/${name}?${encode(query)}`, signal)).json();
  signal?.throwIfAborted();
  return answer;
}

/**
 * @param {Gallery} gallery
 * @param {number} row
 * @param {number} side in CSS pixels, which is rounded up so that a few sizes serve all
 */
export function pictureAddress(gallery, row, side) {
  return `picture?${encode({ ...gallery, row, side: 64 * Math.ceil(side * Math.min(devicePixelRatio, 2) / 64) })}`;
}

/**
 * Runs a task each time that its key changes, and gives up the one before.
 * @param {(message: string) => void} failed
 * @returns {(key: unknown[], task: (signal: AbortSignal) => Promise<void>) => void}
 */
export function whenChanged(failed) {
  let last = "";
  let controller = new AbortController();
  return (key, task) => {
    if (JSON.stringify(key) === last) return;
    last = JSON.stringify(key);
    controller.abort();
    controller = new AbortController();
    const { signal } = controller;
    task(signal).catch(error => signal.aborted || failed(error.message));
  };
}
