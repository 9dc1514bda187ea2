// The import dialog's options, which are the kinds' own, and the readers' advice in terms of them.
import { worded } from "./api.js";
import { field, menu } from "./choices.js";
import { button, el, notice } from "./dom.js";
import { setup } from "./kinds.js";
import { capital, spoken } from "./words.js";

const UNSET = ["", "Tell from the file"];

const eitherWay = ({ name, opposite }) => [
  ["true", capital(spoken(name))],
  ["false", capital(spoken(opposite))],
];

/** One with `choices`, as [value, text], is a menu. */
const OPTIONS = [
  {
    name: "kind",
    label: "It holds",
    choices: setup.kinds.map(({ name, contents }) => [name, capital(contents)]),
  },
  ...setup.import_options.map((each) => ({
    ...each,
    choices: each.opposite ? eitherWay(each) : null,
  })),
];

const shown = ({ choices }, value) => choices?.find(([own]) => own === value)?.[1] ?? value;

function spell(name, value) {
  const option = OPTIONS.find((each) => each.name === name);
  return option && `${value ? `“${shown(option, value)}” under ` : ""}“${option.label}”`;
}

/** The option that a note offers values for, if the dialog has it. */
const offered = ({ hint }) =>
  hint?.choices.length > 0 && OPTIONS.find(({ name }) => hint.text.includes(`{${name}}`));

export const inDialogWords = (note) => worded(note, spell);

/** Notes as a notice, with buttons for the first choice that they offer. */
export function drawNotes(tone, notes, onPick) {
  const asking = notes.find(offered);
  const option = asking && offered(asking);
  const lines = notes.map((note) =>
    note === asking ? `${note.text} Choose below for “${option.label}”.` : inDialogWords(note),
  );
  const drawChoice = (value) => button(shown(option, value), () => onPick(option.name, value));
  return [
    lines.length > 0 && notice(tone, lines.join("\n")),
    asking && el("div", { class: "row offered" }, asking.hint.choices.map(drawChoice)),
  ];
}

/** An option that is left empty is not sent. */
export function dropEmpty(fields) {
  for (const { name } of OPTIONS) {
    const value = fields.get(name);
    if (!(value instanceof File ? value.name : value)) fields.delete(name);
  }
}

function drawControl({ name, choices, type, format }) {
  if (choices) return menu([UNSET, ...choices], "", { name });
  const input = { "date-time": "date", binary: "file", integer: "number", number: "number" };
  return el("input", { name, type: input[format ?? type], step: type === "number" && "any" });
}

export function drawOptions() {
  const isTick = ({ type, choices }) => type === "boolean" && !choices;
  const fields = OPTIONS.filter((option) => !isTick(option)).map((option) =>
    field(option.label, drawControl(option), option.description),
  );
  const ticks = OPTIONS.filter(isTick).map(({ name, label }) =>
    el("label", { class: "pick" }, el("input", { type: "checkbox", name, value: "true" }), label),
  );
  return el(
    "details",
    {},
    el("summary", { class: "soft" }, "Options"),
    el("div", { class: "pair import-options" }, fields),
    el("div", { class: "row" }, ticks),
  );
}
