// The models that a source could use instead, and the ways to add or delete one.
import { post } from "./api.js";
import { menu } from "./choices.js";
import { confirmed } from "./dialogs.js";
import { caption, el } from "./dom.js";
import { icon } from "./icons.js";
import { kindOf } from "./kinds.js";
import { action, complain } from "./states.js";
import { when } from "./words.js";

function drawModel({ id, name, created, shared, needed }, discard, ...buttons) {
  async function erase() {
    if (needed) throw new Error(`“${name}” cannot be deleted: ${needed}`);
    const loss = `Its file goes for good${shared ? ", for every queue" : ""}, and Roll back will pass over it. To keep a copy, download it first.`;
    if (await confirmed(`Delete ${name}?`, loss, "Delete")) await discard(id);
  }
  const origin = shared ? "Added for any queue" : "Retrained";
  return el(
    "li",
    { class: "row" },
    el(
      "div",
      { class: "grow" },
      name,
      caption(created ? `${origin} on ${when(created)}` : "Shipped with Evenhand"),
    ),
    buttons,
    created && [
      action("Delete", erase, { class: "quiet", "aria-label": `Delete ${name}` }),
      el(
        "a",
        { class: "button quiet", href: `/api/models/${id}`, "aria-label": `Download ${name}` },
        icon("download"),
      ),
    ],
  );
}

export function drawOthers(source, choices, { compare, adopt, discard }) {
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
  const spare = choices.spare.map((model) =>
    drawModel(model, discard, el("span", { class: "tag" }, model.kind)),
  );
  async function upload() {
    const fields = new FormData();
    fields.append("model", picker.files[0]);
    picker.value = "";
    await compare((await post(`/api/models?kind=${source.kind}`, fields)).model);
  }
  const picker = el("input", {
    type: "file",
    class: "unseen",
    onchange: () => upload().catch(complain),
  });
  const { modelNoun = "model" } = kindOf(source);
  const shipped = menu(
    choices.labellers.map((name) => [name, name]),
    null,
    { "aria-label": `Shipped ${modelNoun}` },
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
        action(`Use this ${modelNoun}`, async () =>
          adopt((await post(`/api/labellers/${shipped.value}`)).model),
        ),
      ],
    ),
    spare.length > 0 &&
      el(
        "details",
        {},
        el("summary", {}, "Unused models of other kinds, or of removed queues"),
        el("ul", { class: "lines" }, spare),
      ),
  );
}
