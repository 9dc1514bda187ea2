// The import dialog's options, and the readers' advice put in terms of them.
import { field, menu } from "./choices.js";
import { button, el, notice } from "./dom.js";

const NAMES = {
  kind: "It holds",
  text_column: "Column with the review's text",
  day_first: "Order of dates",
  exported: "Day of the export",
  include_private: "Read private posts too",
};
const KINDS = [
  ["", "Tell from the file"],
  ["edits", "Wiki edits"],
  ["threads", "Forum threads"],
  ["reviews", "Reviews"],
];
const ORDERS = [
  ["", "Tell from the file"],
  ["true", "Day first"],
  ["false", "Month first"],
];

const OFFERED_COLUMNS = /^(.*?): ((?:"(?:[^"\\]|\\.)*"(?:, )?)+)\. Try /;

const named = (option) => `“${NAMES[option]}”`;
const ADVICE = [
  [/Try (?:--text-column|text_column) .*/g, `Fill in ${named("text_column")} with one of them.`],
  [/add --day-first or --month-first/g, `choose the ${named("day_first")}, and import again`],
  [/\(--include-private reads them\)/g, `(for those, tick ${named("include_private")})`],
  [/Try: evenhand \w+ score/g, `Change ${named("kind")}.`],
  [/See: evenhand \w+ --help/g, `Choose another file, or change ${named("kind")}.`],
  [/Try fewer --jobs\./g, "Import the export in parts."],
  [new RegExp(`^(${Object.keys(NAMES).join("|")})(?= is for )`), named],
];

/** A message that was written for the command line or the API, for someone with this dialog. */
export const forDialog = (message) =>
  ADVICE.reduce((text, [advice, instead]) => text.replace(advice, instead), message);

/** The columns that a reader's refusal offers as the text, as buttons. Null if it offers none. */
export function drawColumns(message, onPick) {
  const [, problem, listed] = OFFERED_COLUMNS.exec(message) ?? [];
  if (!listed) return null;
  return el(
    "div",
    { class: "stack" },
    notice("bad", `Nothing is stored yet. Press the column with the reviews' text.\n${problem}:`),
    el(
      "div",
      { class: "row columns" },
      JSON.parse(`[${listed}]`).map((column) => button(column, () => onPick(column))),
    ),
  );
}

/** An option that is left empty is not sent. */
export function dropEmpty(fields) {
  for (const option of Object.keys(NAMES)) if (!fields.get(option)) fields.delete(option);
}

export const drawOptions = () =>
  el(
    "details",
    {},
    el("summary", { class: "soft" }, "Options"),
    el(
      "div",
      { class: "pair import-options" },
      field(NAMES.kind, menu(KINDS, "", { name: "kind" })),
      field(NAMES.text_column, el("input", { name: "text_column" })),
      field(
        NAMES.day_first,
        menu(ORDERS, "", { name: "day_first" }),
        "For reviews dated like 01/02/2026.",
      ),
      field(
        NAMES.exported,
        el("input", { type: "date", name: "exported" }),
        "For reviews dated like “a month ago”. By default, today.",
      ),
    ),
    el(
      "label",
      { class: "pick" },
      el("input", { type: "checkbox", name: "include_private", value: "true" }),
      NAMES.include_private,
    ),
  );
