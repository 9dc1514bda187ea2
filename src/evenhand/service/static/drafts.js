// Work that is not saved yet. The browser keeps it through any move, filter or reload.
import { button, el, fill } from "./dom.js";

const DRAFT = "draft:";
const prefix = (source) => `${DRAFT}${source}:`;
const suffix = (item) => `:${item.key}:${item.id}`;

export class Draft {
  /** `basis` stands for what the work was done on, which may have changed when it is next read. */
  constructor(item, what, basis) {
    this.name = `${prefix(item.source)}${what}${suffix(item)}`;
    this.basis = basis;
  }

  get #kept() {
    return JSON.parse(localStorage[this.name] ?? "null");
  }

  get value() {
    return this.#kept?.basis === this.basis ? this.#kept.value : null;
  }

  /** Work that was done on another basis. */
  get outdated() {
    return this.#kept && this.#kept.basis !== this.basis ? this.#kept.value : null;
  }

  /** Null drops the draft. */
  keep(value) {
    if (value === null) localStorage.removeItem(this.name);
    else localStorage[this.name] = JSON.stringify({ basis: this.basis, value });
    dispatchEvent(new Event("draft"));
  }

  /** The service has stored `value`. Only work that was done since is still a draft. */
  saved(value) {
    if (JSON.stringify(this.value) === JSON.stringify(value)) this.keep(null);
  }
}

export const labelDraft = (item) => new Draft(item, "labels", item.version);

const namesOf = (source) =>
  Object.keys(localStorage).filter((name) => name.startsWith(source ? prefix(source.id) : DRAFT));

export const hasDraft = (item) =>
  namesOf({ id: item.source }).some((name) => name.endsWith(suffix(item)));
export const hasDrafts = () => namesOf().length > 0;

/** Those of one source, or else all. */
export function dropDrafts(source) {
  for (const name of namesOf(source)) localStorage.removeItem(name);
}

/** A line about a draft, with a button that drops it. */
export const drawDraft = (draft, text, onDiscard) =>
  el(
    "div.row.unsaved",
    el("span.grow", text),
    button("Discard", () => (draft.keep(null), onDiscard()), { class: "quiet" }),
  );

/**
 * The labels that a person is choosing, as an object. They start as `given`, unless there is a
 * draft. `note` says when they are unsaved, and `redraw` is called when they are discarded.
 */
export function chosenLabels(item, given, redraw) {
  const draft = labelDraft(item);
  const labels = draft.value ?? { ...given };
  const note = el("div");
  function drawNote() {
    const text = draft.outdated
      ? "Your unsaved labels were for this item before it changed, so they are not filled in."
      : draft.value && "Your changes are a draft in this browser until you give a verdict.";
    fill(note, text && drawDraft(draft, text, redraw));
  }
  /** Null takes the label away. */
  function set(name, value) {
    if (value) labels[name] = value;
    else delete labels[name];
    const changed = Object.keys({ ...labels, ...given }).some((key) => labels[key] !== given[key]);
    draft.keep(changed ? labels : null);
    drawNote();
  }
  drawNote();
  return { labels, set, note };
}
