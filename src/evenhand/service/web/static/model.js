// A source's model: retrain it from the verdicts, compare, then adopt or roll back.
import { get, post, remove, request } from "./api.js";
import { drawAudit } from "./audit.js";
import { menu } from "./choices.js";
import { caption, el, fill, notice, number } from "./dom.js";
import { icon } from "./icons.js";
import { follow, unfinished } from "./jobs.js";
import { refresh } from "./overview.js";
import { drawPanels } from "./panels.js";
import { action, complain, toast } from "./states.js";
import { counted, sourceApi, sourceLink, when } from "./words.js";

const OUTCOMES = {
  better: ["good", "The new model does better on the held-out verdicts."],
  worse: ["bad", "The new model does worse on the held-out verdicts. Keep the one in use, and judge more."],
  mixed: ["warn", "The new model is clearly worse on at least one measure. Read the table before you adopt it."],
  close: ["info", "The held-out verdicts do not tell the two models apart. More verdicts may."],
  unknown: ["warn", "Too few verdicts are held out to say which model is better. Judge more before you trust the new one."],
};

function drawComparison(result, inUse, adopt) {
  const [tone, text] = OUTCOMES[result.comparison.outcome];
  const adopted = result.model === inUse;
  const findings = result.audit_panels.filter(({ type }) => type === "quotes");
  const tables = result.audit_panels.slice(result.audit_panels.indexOf(findings.at(-1)) + 1);
  const learnt = result.trained_on == null ? "" : `Trained with ${counted(result.trained_on, "verdicts")}. `;
  return el(
    "section",
    { class: "stack comparison" },
    el(
      "div",
      { class: "row" },
      el("div", { class: "grow" }, el("h2", {}, "New against old"), caption(`${result.name}. ${learnt}${number(result.comparison.held_out)} held out.`)),
      adopted ? el("span", { class: "tag tone-good" }, "Adopted") : action("Adopt the new model", () => adopt(result.model), { class: tone === "good" && "primary" }),
    ),
    !adopted && result.against !== inUse && notice("warn", "This was compared with a model that is no longer in use. Compare it again below."),
    el(
      "div",
      { class: "halves" },
      el(
        "div",
        { class: "stack" },
        el("h3", {}, "On held-out verdicts"),
        notice(tone, text),
        drawPanels(result.panels),
        result.warnings.length > 0 && el("div", { class: "card stack" }, el("h3", {}, "The new model's limits"), result.warnings.map((line) => caption(line))),
      ),
      el("div", { class: "stack" }, el("h3", {}, "In the audit"), drawPanels(findings), findings.length === 0 && caption(result.audit_notes.join(" "))),
    ),
    findings.length > 0 && el("details", { class: "about" }, el("summary", {}, "The audit's tables"), el("div", { class: "stack" }, drawAudit(tables, result.audit_notes))),
  );
}

function drawOthers(choices, inUse, compare, adopt) {
  const rows = choices.models
    .filter(({ id }) => id !== inUse)
    .map(({ id, name, created }) =>
      el(
        "li",
        { class: "row" },
        el("div", { class: "grow" }, name, caption(created ? when(created) : "Shipped with Evenhand")),
        action("Compare", () => compare(id)),
        action("Adopt", () => adopt(id)),
        created && el("a", { class: "button quiet", href: `/api/models/${id}`, "aria-label": `Download ${name}` }, icon("download")),
      ),
    );
  async function upload() {
    const fields = new FormData();
    fields.append("model", picker.files[0]);
    picker.value = "";
    await compare((await post("/api/models", fields)).model);
  }
  const picker = el("input", { type: "file", class: "unseen", onchange: () => upload().catch(complain) });
  const shipped = menu(choices.labellers.map((name) => [name, name]), null, { "aria-label": "Shipped labeller" });
  return el(
    "section",
    { class: "card stack" },
    el("h2", {}, "Other models"),
    rows.length > 0 ? el("ul", { class: "lines" }, rows) : caption("None yet. Retrain above, or upload a model that was trained elsewhere."),
    el(
      "div",
      { class: "row" },
      el("label", { class: "button" }, icon("upload"), "Upload a model", picker),
      choices.labellers.length > 0 && [shipped, action("Use this labeller", async () => adopt((await post(`/api/labellers/${shipped.value}`)).model))],
    ),
  );
}

export async function modelPage({ source, signal, reload }) {
  const [choices, latest] = await Promise.all([get(sourceApi(source, "/choices")), get(sourceApi(source, "/latest/retrain"))]);
  const inUse = choices.history.at(-1);
  const modelOf = (id) => choices.models.find((model) => model.id === id);
  const outcome = el("div", { class: "stack" });

  async function change(changing, done) {
    await changing;
    await refresh();
    toast(`${done} The queue is being scored again.`);
    if (!signal.aborted) reload();
  }
  const adopt = (model) => change(request("PUT", sourceApi(source, "/model"), { model }), "Adopted.");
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
            : ["Judge items in ", el("a", { href: sourceLink(source) }, "the queue"), ", then retrain the model on them."],
          source.kind === "reviews" && " It also learns your aspects and seeds.",
        ),
        el("div", { class: "row" }, retrain, choices.verdicts > 0 && el("a", { class: "button", href: sourceApi(source, "/labels.jsonl") }, icon("download"), "Export as labels")),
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
          earlier && action([icon("undo"), "Roll back"], rollBack, { title: `Return to ${modelOf(earlier).name}` }),
          modelOf(inUse).created && el("a", { class: "button", href: `/api/models/${inUse}` }, icon("download"), "Download"),
        ),
      ),
    ),
    outcome,
    drawOthers(choices, inUse, compare, adopt),
    el("details", { class: "about" }, el("summary", {}, "About the model in use"), drawPanels(choices.card)),
  );
}
