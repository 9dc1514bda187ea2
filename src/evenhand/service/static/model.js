// A source's model: retrain it from the verdicts, compare, then adopt or roll back.
import { get, post, remove, request } from "./api.js";
import { drawComparison } from "./comparison.js";
import { caption, el, fill, notice } from "./dom.js";
import { icon } from "./icons.js";
import { follow } from "./jobs.js";
import { kindOf } from "./kinds.js";
import { drawOthers } from "./other-models.js";
import { refresh } from "./overview.js";
import { drawPanels } from "./panels.js";
import { action, toast } from "./states.js";
import { counted, sourceApi, sourceLink } from "./words.js";

/** The page is drawn afresh after a change, so a double click's second half would make another. */
const ignoreRepeat = (event) => event.detail > 1 && event.stopPropagation();

export async function modelPage({ source, signal, reload }) {
  const [choices, latest] = await Promise.all([
    get(sourceApi(source, "/choices")),
    get(sourceApi(source, "/latest/retrain")),
  ]);
  const inUse = choices.history.at(-1);
  const modelOf = (id) => choices.models.find((model) => model.id === id);
  const progress = el("div", { class: "attempt" });
  const versioned = sourceApi(source, `/model?version=${choices.version}`);

  /** A 409 or a 404 says that this page is behind, so it catches up either way. */
  async function change(changing, done) {
    try {
      await changing;
      toast(done);
    } finally {
      await refresh();
      if (!signal.aborted) reload();
    }
  }
  const AGAIN = "The queue is being scored again.";
  const adopt = (model) => change(request("PUT", versioned, { model }), `Adopted. ${AGAIN}`);
  const rollBack = () => change(remove(versioned), `Rolled back. ${AGAIN}`);
  const discard = (model) => change(remove(`/api/models/${model}`), "Deleted.");

  /** The last comparison stays in view until there is a newer one. */
  async function show(job) {
    retrain.disabled = true;
    try {
      await follow(job, progress, signal);
      return reload();
    } catch (error) {
      const queue = el("a", { href: sourceLink(source) }, "Go to the queue");
      fill(progress, notice("warn", `The last attempt did not finish. ${error.message} `, queue));
    }
    retrain.disabled = false;
  }
  async function compare(model) {
    const job = await post(sourceApi(source, "/retrain"), { model });
    scrollTo(0, 0);
    await show(job);
  }

  const retrain = action("Retrain", () => compare(null), { class: "primary" });
  const earlier = choices.history.at(-2);
  const done = latest.job?.status === "done" ? latest.job : latest.earlier;
  if (latest.job && latest.job !== done) show(latest.job);
  const page = el(
    "div",
    { class: "sheet stack" },
    el(
      "div",
      { class: "halves even" },
      el(
        "section",
        { class: "card step" },
        caption("Your verdicts"),
        el("h2", {}, counted(choices.verdicts, "verdicts")),
        el(
          "p",
          { class: "soft" },
          choices.verdicts > 0
            ? "Retraining learns from three in four, and keeps the rest to compare new with old. Nothing changes until you adopt."
            : [
                "Judge items in ",
                el("a", { href: sourceLink(source) }, "the queue"),
                ", then retrain the model on them.",
              ],
          " ",
          kindOf(source).learnt,
        ),
        el(
          "div",
          { class: "row" },
          retrain,
          choices.verdicts > 0 &&
            el(
              "a",
              { class: "button", href: sourceApi(source, "/labels.jsonl") },
              icon("download"),
              "Export as labels",
            ),
        ),
      ),
      el(
        "section",
        { class: "card step in-use" },
        caption("Model in use"),
        el("h2", {}, modelOf(inUse).name),
        el("p", { class: "soft" }, choices.description),
        el(
          "div",
          { class: "row" },
          earlier &&
            action([icon("undo"), "Roll back"], rollBack, {
              title: `Return to ${modelOf(earlier).name}`,
            }),
          modelOf(inUse).created &&
            el(
              "a",
              { class: "button", href: `/api/models/${inUse}` },
              icon("download"),
              "Download",
            ),
        ),
      ),
    ),
    progress,
    // A comparison by release 0.1 has no basis, and does not say what it counted.
    done?.result.basis && drawComparison(done.result, { inUse, stale: latest.stale, adopt }),
    drawOthers(source, choices, { compare, adopt, discard }),
    el(
      "details",
      { class: "about" },
      el("summary", {}, "About the model in use"),
      drawPanels(choices.card),
    ),
  );
  page.addEventListener("click", ignoreRepeat, { capture: true });
  return page;
}
