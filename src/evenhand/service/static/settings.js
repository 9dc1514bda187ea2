// A queue's settings. Its kind says which there are, and a feature can draw one its own way.
import { CONFLICT, get, request, worded } from "./api.js";
import { caption, el, fill, pick } from "./dom.js";
import { follow } from "./jobs.js";
import { kindNamed } from "./kinds.js";
import { refresh } from "./overview.js";
import { form, toast } from "./states.js";
import { sourceApi } from "./words.js";

/**
 * By "KIND.SETTING": a function of {source, value, label} that gives, or resolves to, the `node`
 * to show and `value()`, which may be async.
 */
export const settingControls = {};

function plainControl({ value, label, type }) {
  if (type === "boolean") {
    const node = pick({ type: "checkbox", checked: value }, label);
    return { node: el("div", node), value: () => node.control.checked };
  }
  if (type === "array") {
    const node = el("textarea", { "aria-label": label, rows: 6 }, (value ?? []).join("\n"));
    return { node, value: () => node.value.split("\n").filter((line) => line.trim()) };
  }
  const node = el("input.setting", { "aria-label": label, value, autocomplete: "off" });
  return { node, value: () => node.value.trim() || null };
}

export async function settingsPage({ source, signal, reload }) {
  const { settings, version } = await get(sourceApi(source, "/settings"));
  const fields = kindNamed(source.kind).settings;
  const controls = await Promise.all(
    fields.map((field) =>
      (settingControls[`${source.kind}.${field.name}`] ?? plainControl)({
        ...field,
        source,
        value: settings[field.name],
      }),
    ),
  );
  const [unsaved, progress] = [el("p.caption.grow", { role: "status" }), el("div")];
  const spell = (name) => `“${fields.find((field) => field.name === name)?.label}”`;

  async function save() {
    const changes = {};
    for (const [at, { name }] of fields.entries()) changes[name] = await controls[at].value();
    let job;
    try {
      ({ job } = await request("PATCH", sourceApi(source, `/settings?version=${version}`), changes));
    } catch (error) {
      if (error.status === CONFLICT) reload();
      throw error.details ? new Error(error.details.map((n) => worded(n, spell)).join("\n")) : error;
    }
    page.inert = true;
    scrollTo(0, 0);
    try {
      if (job) await follow(job, progress, signal);
      toast(job ? "Saved. The queue is scored again, with its verdicts kept." : "Saved.");
    } catch (error) {
      toast(`Saved, but the queue is not scored again. ${error.message}`, { bad: true });
    }
    await refresh().finally(() => signal.aborted || reload());
  }

  const cards = fields.map(({ label, help, type }, at) =>
    el(
      "section.card.stack",
      type === "boolean"
        ? [controls[at].node, caption(help)]
        : [el("div", el("h2", label), caption(help)), controls[at].node],
    ),
  );
  const changed = () => fill(unsaved, "Your changes are not saved yet.");
  const page = form(
    { class: "stack settings", oninput: changed, onchange: changed },
    save,
    cards,
    el("div.card.row.save-bar", unsaved, el("button.primary", "Save")),
  );
  return el("div.sheet.stack", progress, page);
}
