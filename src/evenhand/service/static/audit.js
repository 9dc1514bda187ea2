// The audit of any of a source's models.
import { get, notesOf, post, worded } from "./api.js";
import { caption, el, fill, notice, pick } from "./dom.js";
import { follow } from "./jobs.js";
import { kindOf } from "./kinds.js";
import { drawPanels } from "./panels.js";
import { failed, form, state } from "./states.js";
import { sourceApi, when } from "./words.js";

const MOST_MODELS = 4;

export const drawAudit = (panels, notes) => [
  notes.length > 0 && notice("info", notes.join("\n")),
  drawPanels(panels),
];

export async function auditPage({ source, signal }) {
  const [choices, latest] = await Promise.all([
    get(sourceApi(source, "/choices")),
    get(sourceApi(source, "/latest/audit")),
  ]);
  const inUse = choices.history.at(-1);
  const result = el("div.stack");
  const run = el("button.primary", "Run the audit");

  async function show(job) {
    run.disabled = true;
    try {
      const { result: found, created } = await follow(job, result, signal);
      const { stale } = await get(sourceApi(source, "/latest/audit"));
      fill(
        result,
        stale &&
          notice(
            "warn",
            "This audit is out of date: the items, verdicts or model in use have changed since it began. Run it again.",
          ),
        drawAudit(
          found.panels,
          notesOf(found).map((note) => worded(note)),
        ),
        caption(`Audited on ${when(created)}.`),
      );
    } catch (error) {
      fill(
        result,
        failed(error, () => order.requestSubmit()),
      );
    }
    run.disabled = false;
  }

  async function start(fields) {
    const models = fields.getAll("model");
    if (models.length < 1 || models.length > MOST_MODELS)
      throw new Error(`Tick from one to ${MOST_MODELS} models.`);
    await show(await post(sourceApi(source, "/audit"), { models }));
  }

  const boxes = choices.models.map(({ id, name }) =>
    pick(
      { type: "checkbox", name: "model", value: id, checked: id === inUse },
      name,
      id === inUse && " (in use)",
    ),
  );
  const order = form(
    { class: "card row" },
    start,
    el(
      "div.grow.stack",
      el("div", el("h2", "Does it matter who wrote?"), caption(kindOf(source).audited)),
      el("div.row", { role: "group", "aria-label": "Models to audit" }, boxes),
    ),
    run,
  );
  if (latest.job) show(latest.job);
  else
    fill(
      result,
      state(
        "scales",
        "No audit yet",
        "Tick the models to compare, and run the audit. It changes nothing in the queue. To audit another model, upload it on the Model tab.",
      ),
    );
  return el("div.sheet.stack", order, result);
}
