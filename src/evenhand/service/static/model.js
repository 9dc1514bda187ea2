// A source's model: retrain it from the verdicts, compare, then adopt or roll back.
import { get, post, remove, request } from "./api.js";
import { drawComparison } from "./comparison.js";
import { caption, el, fill, menu, notice } from "./dom.js";
import { download, icon } from "./icons.js";
import { follow } from "./jobs.js";
import { kindOf } from "./kinds.js";
import { refresh } from "./overview.js";
import { drawPanels } from "./panels.js";
import { guardedDownload } from "./private.js";
import { action, complain, confirmed, toast } from "./states.js";
import { counted, sourceApi, sourceLink, when } from "./words.js";

function drawModel({ id, name, created, shared, needed }, discard, ...buttons) {
  async function erase() {
    if (needed) throw new Error(`“${name}” cannot be deleted: ${needed}`);
    const loss = `Its file goes for good${shared ? ", for every queue" : ""}, and Roll back will pass over it. To keep a copy, download it first.`;
    if (await confirmed(`Delete ${name}?`, loss, "Delete")) await discard(id);
  }
  const origin = shared ? "Added for any queue" : "Retrained";
  return el(
    "li.row",
    el(
      "div.grow",
      name,
      caption(created ? `${origin} on ${when(created)}` : "Shipped with Evenhand"),
    ),
    buttons,
    created && [
      action("Delete", erase, { class: "quiet", "aria-label": `Delete ${name}` }),
      el(
        "a.button.quiet",
        { href: `/api/models/${id}`, "aria-label": `Download ${name}` },
        icon("download"),
      ),
    ],
  );
}

/** The models that the source could use instead, and the ways to add or delete one. */
function drawOthers(source, choices, { compare, adopt, discard }) {
  const rows = choices.models
    .filter(({ id }) => id !== choices.history.at(-1))
    .map((model) =>
      drawModel(
        model,
        discard,
        action("Compare", () => compare(model.id)),
        action("Adopt", () => adopt(model.id)),
      ),
    );
  const spare = choices.spare.map((model) => drawModel(model, discard, el("span.tag", model.kind)));
  async function upload() {
    const fields = new FormData();
    fields.append("model", picker.files[0]);
    picker.value = "";
    await compare((await post(`/api/models?kind=${source.kind}`, fields)).model);
  }
  const picker = el("input.unseen", { type: "file", onchange: () => upload().catch(complain) });
  const { modelNoun = "model" } = kindOf(source);
  const shipped = menu(
    choices.labellers.map((name) => [name, name]),
    null,
    { "aria-label": `Shipped ${modelNoun}` },
  );
  return el(
    "section.card.stack",
    el("h2", "Other models"),
    rows.length > 0
      ? el("ul.lines", rows)
      : caption("None yet. Retrain above, or upload a model that was trained elsewhere."),
    el(
      "div.row",
      el("label.button", icon("upload"), "Upload a model", picker),
      choices.labellers.length > 0 && [
        shipped,
        action(`Use this ${modelNoun}`, async () =>
          adopt((await post(`/api/labellers/${shipped.value}`)).model),
        ),
      ],
    ),
    spare.length > 0 &&
      el(
        "details",
        el("summary", "Unused models of other kinds, or of removed queues"),
        el("ul.lines", spare),
      ),
  );
}

/** The page is drawn afresh after a change, so a double click's second half would make another. */
const ignoreRepeat = (event) => event.detail > 1 && event.stopPropagation();

export async function modelPage({ source, signal, reload }) {
  const [choices, latest] = await Promise.all([
    get(sourceApi(source, "/choices")),
    get(sourceApi(source, "/latest/retrain")),
  ]);
  const inUse = choices.history.at(-1);
  const modelOf = (id) => choices.models.find((model) => model.id === id);
  const progress = el("div");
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
    "div.sheet.stack",
    el(
      "div.halves.even",
      el(
        "section.card.step",
        caption("Your verdicts"),
        el("h2", counted(choices.verdicts, "verdicts")),
        el(
          "p.soft",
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
          "div.row",
          retrain,
          choices.verdicts > 0 &&
            guardedDownload(
              sourceApi(source, "/labels.jsonl"),
              "Export as labels",
              choices.private_verdicts,
              source.kind,
            ),
        ),
      ),
      el(
        "section.card.step.in-use",
        caption("Model in use"),
        el("h2", modelOf(inUse).name),
        el("p.soft", choices.description),
        el(
          "div.row",
          earlier &&
            action([icon("undo"), "Roll back"], rollBack, {
              title: `Return to ${modelOf(earlier).name}`,
            }),
          modelOf(inUse).created && download(`/api/models/${inUse}`, "Download"),
        ),
      ),
    ),
    progress,
    // A comparison by release 0.1 has no basis, and does not say what it counted.
    done?.result.basis && drawComparison(done.result, { inUse, stale: latest.stale, adopt }),
    drawOthers(source, choices, { compare, adopt, discard }),
    el("details.about", el("summary", "About the model in use"), drawPanels(choices.card)),
  );
  page.addEventListener("click", ignoreRepeat, { capture: true });
  return page;
}
