// The queue that an import goes to. It is a new one, unless the person names one that exists.
import { field } from "./choices.js";
import { button, caption, el, fill, notice } from "./dom.js";
import { setup } from "./kinds.js";
import { normalised, overview, sourceNamed, watch } from "./overview.js";
import { counted, total } from "./words.js";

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
    this.effect = el("div", { class: "stack import-effect", "aria-live": "polite" });
    const known = overview.sources
      .filter(({ type }) => type === "import")
      .map(({ id }) => el("option", { value: id }));
    this.node = el(
      "div",
      {},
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
    const quoted = (text) => ["“", el("bdi", {}, text), "”"];
    if (this.isNew) {
      const namesake = this.#file && sourceNamed(nameFor(this.#file));
      const add = () => (this.choose(namesake.id), this.input.focus());
      return fill(
        this.effect,
        name && caption("This makes a new queue."),
        namesake?.type === "import" &&
          button(el("span", {}, "Add to ", quoted(namesake.id), " instead"), add),
      );
    }
    const source = sourceNamed(name);
    const holding = source && `, which holds ${counted(total(source.counts), source.kind)}`;
    const said = ["This adds to the queue ", quoted(name), holding, ". "];
    fill(this.effect, notice("warn", said, "For a queue of its own, type another name."));
  }
}
