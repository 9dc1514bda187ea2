// The import dialog's fields: the kinds' options, the readers' advice on them, and the queue's name.
import { worded } from "./api.js";
import { button, caption, el, field, fill, menu, notice, pick } from "./dom.js";
import { setup } from "./kinds.js";
import { normalised, overview, sourceNamed, watch } from "./overview.js";
import { capital, counted, spoken, total } from "./words.js";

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
    asking && el("div.row.offered", asking.hint.choices.map(drawChoice)),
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
    pick({ type: "checkbox", name, value: "true" }, label),
  );
  return el(
    "details",
    el("summary.soft", "Options"),
    el("div.pair.import-options", fields),
    el("div.row", ticks),
  );
}

// The service's own rules, so that no upload is spent on a name that it would refuse.
const LONGEST = setup.names.longest;
const BARRED = new RegExp(setup.names.barred, "gu");
const ENDING = new RegExp(setup.names.ending, "i");
const RULE = `Use up to ${LONGEST} characters, without / \\ : or =`;

const beingImported = (name) => overview.jobs.some(({ source }) => source === name);
const taken = (name) => Boolean(sourceNamed(name)) || beingImported(name);

function nameFor(file, suffix = "") {
  const name = file.name.replace(ENDING, "").replace(BARRED, "-");
  const kept = [...normalised(name)].slice(0, LONGEST - suffix.length).join("");
  return (kept.trim() || "import") + suffix;
}

function freeNameFor(file) {
  let name = nameFor(file);
  for (let copy = 2; taken(name); copy++) name = nameFor(file, ` (${copy})`);
  return name;
}

/** The queue that an import goes to. It is a new one, unless the person names one that exists. */
export class NameField {
  #file;
  #chosen;

  /** `into` names a source to add to. */
  constructor(into, signal) {
    this.input = el("input", {
      name: "source",
      dir: "auto",
      required: true,
      list: "known-sources",
      autocomplete: "off",
      oninput: () => ((this.#chosen = this.input.value), this.#drawEffect()),
    });
    this.effect = el("div.stack.import-effect", { "aria-live": "polite" });
    const known = overview.sources
      .filter(({ type }) => type === "import")
      .map(({ id }) => el("option", { value: id }));
    this.node = el(
      "div",
      field("Queue", this.input),
      el("datalist", { id: "known-sources" }, known),
      this.effect,
    );
    this.choose(into);
    watch(() => this.#followSources(), signal);
  }

  /** Whether the dialog says that the import makes a queue of its own. */
  get isNew() {
    return !taken(normalised(this.input.value));
  }

  choose(name) {
    this.input.value = this.#chosen = name;
    this.#drawEffect();
  }

  /** Name the queue after the file, unless the person has named it. */
  suggest(file) {
    this.#file = file;
    if (!this.#chosen) this.input.value = freeNameFor(file);
    this.#drawEffect();
  }

  /** A name may have been suggested before we heard that a queue has it. */
  #followSources() {
    if (!this.#chosen && sourceNamed(this.input.value)) this.input.value = freeNameFor(this.#file);
    this.#drawEffect();
  }

  #drawEffect() {
    const name = normalised(this.input.value);
    const fits = name.search(BARRED) < 0 && [...name].length <= LONGEST;
    this.input.setCustomValidity(fits ? "" : RULE);
    const quoted = (text) => ["“", el("bdi", text), "”"];
    if (this.isNew) {
      const namesake = this.#file && sourceNamed(nameFor(this.#file));
      const add = () => (this.choose(namesake.id), this.input.focus());
      return fill(
        this.effect,
        name && caption("This makes a new queue."),
        namesake?.type === "import" &&
          button(el("span", "Add to ", quoted(namesake.id), " instead"), add),
      );
    }
    const source = sourceNamed(name);
    const holding = source && `, which holds ${counted(total(source.counts), source.kind)}`;
    const said = ["This adds to the queue ", quoted(name), holding, ". "];
    fill(this.effect, notice("warn", said, "For a queue of its own, type another name."));
  }
}
