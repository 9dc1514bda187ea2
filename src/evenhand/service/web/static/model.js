// A source's model: retrain it from the verdicts, compare, then adopt or roll back.
import { get, post, remove, request } from "./api.js";
import { menu } from "./choices.js";
import { drawComparison } from "./comparison.js";
import { caption, el, fill, notice } from "./dom.js";
import { icon } from "./icons.js";
import { follow, unfinished } from "./jobs.js";
import { refresh } from "./overview.js";
import { drawPanels } from "./panels.js";
import { action, complain, toast } from "./states.js";
import { counted, sourceApi, sourceLink, when } from "./words.js";

function drawOthers(choices, inUse, compare, adopt) {
  const rows = choices.models
    .filter(({ id }) => id !== inUse)
    .map(({ id, name, created }) =>
      el(
        "li",
        { class: "row" },
        el(
          "div",
          { class: "grow" },
          name,
          caption(created ? when(created) : "Shipped with Evenhand"),
        ),
        action("Compare", () => compare(id)),
        action("Adopt", () => adopt(id)),
        created &&
          el(
            "a",
            { class: "button quiet", href: `/api/models/${id}`, "aria-label": `Download ${name}` },
            icon("download"),
          ),
      ),
    );
  async function upload() {
    const fields = new FormData();
    fields.append("model", picker.files[0]);
    picker.value = "";
    await compare((await post("/api/models", fields)).model);
  }
  const picker = el("input", {
    type: "file",
    class: "unseen",
    onchange: () => upload().catch(complain),
  });
  const shipped = menu(
    choices.labellers.map((name) => [name, name]),
    null,
    { "aria-label": "Shipped labeller" },
  );
  return el(
    "section",
    { class: "card stack" },
    el("h2", {}, "Other models"),
    rows.length > 0
      ? el("ul", { class: "lines" }, rows)
      : caption("None yet. Retrain above, or upload a model that was trained elsewhere."),
    el(
      "div",
      { class: "row" },
      el("label", { class: "button" }, icon("upload"), "Upload a model", picker),
      choices.labellers.length > 0 && [
        shipped,
        action("Use this labeller", async () =>
          adopt((await post(`/api/labellers/${shipped.value}`)).model),
        ),
      ],
    ),
  );
}

export async function modelPage({ source, signal, reload }) {
  const [choices, latest] = await Promise.all([
    get(sourceApi(source, "/choices")),
    get(sourceApi(source, "/latest/retrain")),
  ]);
  const inUse = choices.history.at(-1);
  const modelOf = (id) => choices.models.find((model) => model.id === id);
  const outcome = el("div", { class: "stack" });

  async function change(changing, done) {
    await changing;
    await refresh();
    toast(`${done} The queue is being scored again.`);
    if (!signal.aborted) reload();
  }
  const adopt = (model) =>
    change(request("PUT", sourceApi(source, "/model"), { model }), "Adopted.");
  const rollBack = () => change(remove(sourceApi(source, "/model")), "Rolled back.");

  async function show(job) {
    retrain.disabled = true;
    try {
      const { result } = await follow(job, outcome, signal);
      // The list of models has grown.
      if (unfinished(job)) return reload();
      fill(outcome, drawComparison(result, inUse, adopt));
    } catch (error) {
      const queue = el("a", { href: sourceLink(source) }, "Go to the queue");
      fill(outcome, notice("warn", `The last retraining did not finish. ${error.message} `, queue));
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
  if (latest.job) show(latest.job);
  return el(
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
          source.kind === "reviews" && " It also learns your aspects and seeds.",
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
    outcome,
    drawOthers(choices, inUse, compare, adopt),
    el(
      "details",
      { class: "about" },
      el("summary", {}, "About the model in use"),
      drawPanels(choices.card),
    ),
  );
}
