import { ask, whenChanged } from "./api.js";
import { menu, offer } from "./dom.js";
import { go, replace } from "./route.js";

/**
 * Menus of the runs and of what each has. With no output named, it goes to the first.
 * @param {(message: string) => void} failed
 */
export function chooser(failed) {
  const cleared = { where: "", sort: "", at: "", open: "", caption: "", x: "", y: "", colour: "", box: "" };
  const outputs = menu("Output", ref => go({ ...cleared, ref }));
  const runs = menu("Run", run => go({ run, open: "" }));
  const loadOutputs = whenChanged(failed), loadRuns = whenChanged(() => {});
  return {
    elements: [outputs, runs],
    /** @type {import("./route.js").View["update"]} */
    update({ ref, run }, state) {
      loadOutputs([ref, run, state.history], async signal => {
        const names = await ask("outputs", { run }, signal) ?? [];
        if (!ref && names.length === 0) throw new Error("This run has no outputs.");
        if (!ref) replace({ ref: names[0] });
        offer(outputs, names.map(name => [name]), ref ?? "");
      });
      loadRuns([run, state.history], async signal => {
        const latest = ["", state.latest ? `Latest run, @${state.latest}` : "No run"];
        offer(runs, [latest], run ?? "");
        const all = await ask("history", { brief: 1 }, signal);
        offer(runs, [latest, ...all.map(({ id, tag }) => [String(id), `@${id} ${tag ?? ""}`])], run ?? "");
      });
    },
  };
}
